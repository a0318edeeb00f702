# Algorithm 2 of "Anytime Active Learning": chooses the size too.
_target_: aal.strategies.pool.anytime.Anytime
utility: constant
sizes: [10, 25, 50, 75, 100]
subsample: 250
