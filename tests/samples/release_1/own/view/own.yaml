_target_: own_parts.Middle
