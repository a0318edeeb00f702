# Ash et al. 2020. It is meant for a batch_size above 1.
_target_: aal.strategies.pool.whole.Badge
subsample: 1000
