# @package _global_
# Review sentences in 10 classes: the product feature that each discusses.
defaults:
  - override /split: holdout
  - override /oracle: perfect
  - override /cost: unit

dataset:
  _target_: aal.data.reviews.Reviews
  path: null
