_target_: own_parts.Thirds
