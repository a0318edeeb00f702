_target_: own_parts.Centroids
