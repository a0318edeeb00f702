_target_: own_parts.Vowels
