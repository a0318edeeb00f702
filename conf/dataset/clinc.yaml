# @package _global_
# Requests to an assistant, in 150 unequal classes.
defaults:
  - override /split: published

dataset:
  _target_: aal.data.short_texts.Clinc
  path: null
