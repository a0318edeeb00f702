# @package _global_
# Asks at random, at the pace of the budget or the rate.
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.stream.baselines.StreamRandom
