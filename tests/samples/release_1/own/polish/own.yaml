_target_: own_parts.AsItIs
