# @package _global_
# Short messages to a bank, in 77 classes.
defaults:
  - override /split: published

dataset:
  _target_: aal.data.short_texts.Banking77
  path: null
