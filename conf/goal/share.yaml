# @package _global_
# Each class's share of the file, with intervals that hold whatever the model's mistakes.
defaults:
  - override /split: none
  - override /oracle: perfect
  - override /cost: unit
  - override /strategy: recommended

check_share: 0.0

goal:
  _target_: aal.goals.share.Shares
  margin: 0.05  # It stops when both ends of every interval are this near their share.
  confidence: 0.95
  by: null  # A column, such as a month or a region. Each of its values gets shares of its own.
