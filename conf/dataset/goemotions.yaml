# @package _global_
# Short comments, each with one or more of 28 tags.
defaults:
  - override /split: published
  - override /oracle: perfect
  - override /cost: unit

dataset:
  _target_: aal.data.goemotions.GoEmotions
  path: null
