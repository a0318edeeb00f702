_target_: own_parts.Letters
