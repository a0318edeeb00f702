# @package _global_
# Set aside: the method was fixed before it was run.
defaults:
  - override /split: published

dataset:
  _target_: aal.data.short_texts.Clinc

budget: 900
batch_size: 20
trials: 5
