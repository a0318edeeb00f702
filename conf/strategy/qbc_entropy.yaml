# @package _global_
# Asks where a committee's votes differ.
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.stream.baselines.FixedMix
  weight: 1.0
  threshold: null  # It moves, so that the questions last as long as the stream. The paper's is fixed at 0.5.
  members: 3
  gamma: 0.2
