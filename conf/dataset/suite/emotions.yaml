# @package _global_
# The 2nd, 6th, 10th and so on to the 22nd commonest tag, of the comments that have one.
defaults:
  - override /split: published

dataset:
  _target_: aal.data.goemotions.GoEmotions
  classes: [admiration, annoyance, anger, sadness, realization, desire]

budget: 300
batch_size: 5
trials: 5
