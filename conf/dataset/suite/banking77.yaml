# @package _global_
defaults:
  - override /split: published

dataset:
  _target_: aal.data.short_texts.Banking77

budget: 600
batch_size: 10
trials: 5
