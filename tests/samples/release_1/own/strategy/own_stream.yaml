_target_: own_parts.FarFromMean
