# @package _global_
# The best model for the labels, from a stream.
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: forest

strategy:
  _target_: aal.strategies.stream.recommended.StreamRecommended
  novelty: 0.3
