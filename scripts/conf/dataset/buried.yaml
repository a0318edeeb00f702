# @package _global_
defaults:
  - override /oracle: attentive
  - override /cost: learned

dataset:
  _target_: buried.Buried

budget: 7200
batch_size: 4
