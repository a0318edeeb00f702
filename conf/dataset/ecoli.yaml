# @package _global_
# 336 proteins, 7 columns, 8 classes of which two have 2 rows.
defaults:
  - override /split: holdout

dataset:
  _target_: aal.data.uci.Ecoli
  path: null
