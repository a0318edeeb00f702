# @package _global_
# Osugi, Kun and Scott 2005.
defaults:
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.pool.bandits.Exploration
  learning_rate: 1.0
  epsilon: 0.1
  subsample: 2500
