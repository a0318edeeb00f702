# @package _global_
# Algorithm 1 of "Feedback-Driven Multiclass Active Learning for Data Streams".
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.stream.feedback.Feedback
  threshold: null  # It moves, so that the questions last as long as the stream. The paper's is fixed at 0.5.
  beta: 0.5  # At the start.
  learning_rate: 0.5
  epsilon: 0.1
  members: 3
  gamma: 0.2
  # Equation 6. surprise: against a typical row of each class. novelty: 1 less its geometric mean. literal: as printed.
  exploration: surprise
  # Equation 11. relative: against the last ten changes. literal: as printed. settled: 1 less that.
  reward: relative
