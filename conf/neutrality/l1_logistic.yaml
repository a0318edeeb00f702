# The paper's: learns from a snippet's features whether it will get an answer.
_target_: aal.models.neutrality.ByContent
classifier:
  _target_: aal.models.logistic.L1Logistic
  C: 1.0
