_target_: own_parts.DoubtPerSecond
size: 5
