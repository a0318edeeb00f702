# The same halves in every trial, so that the features and the oracle are fitted once.
_target_: aal.data.splits.Holdout
test_share: 0.5
fixed: true
