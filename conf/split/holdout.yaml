# 3:7, drawn again for each trial.
_target_: aal.data.splits.Holdout
test_share: 0.7
fixed: false
