# @package _global_
defaults:
  - override /split: published
  - override /oracle: calibrated
  - override /cost: reading

dataset:
  _target_: aal.data.usenet.Newsgroups
  path: null
  groups: null  # Or some of them, such as [sci.med,sci.space].
