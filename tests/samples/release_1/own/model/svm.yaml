_target_: aal.models.scikit.ScikitClassifier
estimator: {_target_: sklearn.svm.LinearSVC}
