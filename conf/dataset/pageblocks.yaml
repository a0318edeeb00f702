# @package _global_
# 5,473 blocks of document pages, 10 columns, 5 classes of which four are rare.
defaults:
  - override /split: holdout

dataset:
  _target_: aal.data.uci.Pageblocks
  path: null
