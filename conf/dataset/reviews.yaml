# @package _global_
# Review sentences in 10 classes: the product feature that each discusses.
defaults:
  - override /split: holdout

dataset:
  _target_: aal.data.reviews.Reviews
  path: null
