# @package _global_
# 45,312 half-hours of an electricity market in time order, 8 columns, 2 classes, with drift.
defaults:
  - override /split: time_order

dataset:
  _target_: aal.data.electricity.Electricity
  path: null
