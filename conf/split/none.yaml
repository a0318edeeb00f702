# No test part: the whole data set is the pool.
_target_: aal.data.splits.NoTest
