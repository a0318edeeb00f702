# Sener and Savarese 2018.
_target_: aal.strategies.pool.whole.CoreSet
subsample: 1000
