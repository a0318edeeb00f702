_target_: aal.strategies.pool.whole.Uncertainty
measure: least_confident
subsample: 250  # With null, every item is scored.
