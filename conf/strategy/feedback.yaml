# @package _global_
# Algorithm 1 of "Feedback-Driven Multiclass Active Learning for Data Streams".
defaults:
  - override /dataset: digits
  - override /oracle: perfect
  - override /cost: unit
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.stream.feedback.Feedback
  threshold: 0.5
  beta: 0.5  # At the start.
  learning_rate: 0.5
  epsilon: 0.1
  members: 3
  gamma: 0.2
  exploration: novelty  # Or literal, for equation 6 as printed.
  reward: settled  # Or literal, for equation 11 as printed.
