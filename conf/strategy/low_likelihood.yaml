# @package _global_
# Asks about rows that no class explains.
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.stream.baselines.FixedMix
  weight: 0.0
  threshold: null  # It moves, so that the questions last as long as the stream. The paper's is fixed at 0.5.
  exploration: surprise  # As in feedback.yaml.
