_target_: own_parts.Notes
