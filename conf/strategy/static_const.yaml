# @package _global_
# Algorithm 1 of "Anytime Active Learning": always k words.
defaults:
  - override /neutrality: none

strategy:
  _target_: aal.strategies.pool.anytime.Anytime
  utility: constant
  k: 25
  subsample: 250
