# @package _global_
# 7,200 patients, 21 columns, 3 classes of which two are rare.
defaults:
  - override /split: holdout

dataset:
  _target_: aal.data.uci.Thyroid
  path: null
