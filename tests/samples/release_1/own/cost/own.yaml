_target_: own_parts.Flat
