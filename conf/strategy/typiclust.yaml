# Hacohen et al. 2022.
_target_: aal.strategies.pool.whole.TypiClust
subsample: 1000
neighbours: 20
