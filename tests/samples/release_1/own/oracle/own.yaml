_target_: own_parts.Shy
