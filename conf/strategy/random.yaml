_target_: aal.strategies.pool.whole.Random
