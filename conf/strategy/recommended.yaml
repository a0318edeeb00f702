# @package _global_
# The best model for the time, from a pool.
defaults:
  - override /view: any
  - override /neutrality: size_curve
  - override /polish: self_training
  - override /features: pretrained
  - override /model: stacking

names: true
check_share: 0.1

strategy:
  _target_: aal.strategies.pool.recommended.Recommended
  sizes: [10, 25, 50, 100, 200]
  whole: true  # Whether it may also show whole documents.
  start: 6  # Until there are this many labels, every question is chosen to cover the pool.
  explore: 0.05  # The share of later questions that are.
  subsample: 250
