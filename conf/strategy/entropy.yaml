_target_: aal.strategies.pool.whole.Uncertainty
measure: entropy
subsample: null
