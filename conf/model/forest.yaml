# Any scikit-learn classifier can stand in for this one.
_target_: aal.models.scikit.ScikitClassifier
estimator:
  _target_: sklearn.ensemble.RandomForestClassifier
  n_estimators: 50
  class_weight: balanced
