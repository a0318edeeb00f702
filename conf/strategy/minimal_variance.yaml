# @package _global_
# After Zhu et al. 2007.
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.stream.baselines.MinimalVariance
  members: 5
  chunk: 50
