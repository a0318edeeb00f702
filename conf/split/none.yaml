# No test part, for a goal that is about the pool itself.
_target_: aal.data.splits.NoTest
