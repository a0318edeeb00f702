# @package _global_
# Short comments, each with one or more of 28 tags.
defaults:
  - override /split: published

dataset:
  _target_: aal.data.goemotions.GoEmotions
  path: null
  classes: null  # Keep the comments whose only tag is one of these, as classes: [joy,anger].
