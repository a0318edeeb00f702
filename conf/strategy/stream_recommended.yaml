# @package _global_
# The best model for the labels, from a stream.
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: forest

names: true
reducer:
  dimensions: 100

strategy:
  _target_: aal.strategies.stream.recommended.StreamRecommended
  novelty: 0.3

stream:
  drift: 10.0
  random_share: 0.2  # Rows near the boundary are wrong half of the time anyway, so they cannot show drift.
