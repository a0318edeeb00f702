# @package _global_
defaults:
  - override /features: bins

model:
  _target_: aal.models.naive_bayes.NaiveBayes
  categories: ${oc.select:features.bins,10}
  alpha: 0.5  # Jeffreys' prior.
  forget: 0.0  # The share of every count that is lost with each new label.
