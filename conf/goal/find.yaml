# @package _global_
# Find every item of one class, and stop once a test says that enough are found.
defaults:
  - override /split: none
  - override /oracle: perfect
  - override /cost: unit
  - override /strategy: recommended

check_share: 0.0

goal:
  _target_: aal.goals.find.Find
  label: null  # The class that is sought.
  recall: 0.95  # The share of it to find.
  confidence: 0.95
  ranking: relevance  # Or model, for the classifier's own probabilities, or random.
  title_first: false  # Show the first paragraph alone. "Can't tell" brings up the rest.
