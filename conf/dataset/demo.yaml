# @package _global_
# Generated messages to a shop.
defaults:
  - override /oracle: calibrated
  - override /cost: reading

dataset:
  _target_: aal.data.demo.Demo
  documents: 2000

default_seconds: 600
