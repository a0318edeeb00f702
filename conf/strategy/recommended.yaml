# @package _global_
# The best model for the time, from a pool.
defaults:
  - override /view: passage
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
  subsample: 1000  # The items that stand for the pool in each choice.
  noise: 0.3  # The variance of an answer, where that of an item far from any label is 1.
  balance: 0.5  # At 0 each item counts the same, and at 1 each class.
  relevance: 0.7  # How far a snippet is judged by what its terms say, and not by its length.
