# @package _global_
# Gives every strategy the student of `recommended`, with no download, so that a sweep compares only their questions:
#   aal -m experiment=one_student strategy=recommended,uncertainty
# What you type still wins, for all of them: add model=l1_logistic, say, or features=pretrained.
defaults:
  - override /polish: self_training
  - override /features: lsa
  - override /model: stacking

names: true
check_share: 0.0  # Every question is the strategy's own.

reducer:
  dimensions: 100

stream:
  drift: null
