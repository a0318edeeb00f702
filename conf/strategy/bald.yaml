# Houlsby et al. 2011.
_target_: aal.strategies.pool.whole.Bald
subsample: 1000
samples: 20
