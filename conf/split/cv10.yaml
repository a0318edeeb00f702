_target_: aal.data.splits.CrossValidation
folds: 10
