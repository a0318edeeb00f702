_target_: own_parts.Share
