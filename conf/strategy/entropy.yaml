# @package _global_
# The stream paper's first pool baseline.
defaults:
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.pool.whole.Uncertainty
  measure: entropy
  subsample: null
