# @package _global_
# Baram, El-Yaniv and Luz 2004.
defaults:
  - override /model: naive_bayes

strategy:
  _target_: aal.strategies.pool.bandits.Comb
  sharpness: 100.0
  gamma: 0.1
  subsample: 2500
