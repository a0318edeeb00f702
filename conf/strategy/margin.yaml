# The smallest lead of the likeliest class over the second.
_target_: aal.strategies.pool.whole.Uncertainty
measure: margin
subsample: 1000  # With null, every item is scored.
