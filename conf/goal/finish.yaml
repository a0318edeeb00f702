# @package _global_
# Label the whole file: the person what the model doubts, and the model the rest.
defaults:
  - override /split: none
  - override /oracle: perfect
  - override /cost: unit
  - override /strategy: recommended

check_share: 0.0

goal:
  _target_: aal.goals.finish.Finish
  max_error: 0.05  # The share of the file's labels that may be wrong.
  confidence: 0.95
