# @package _global_
# Generated messages to a shop.
dataset:
  _target_: aal.data.demo.Demo
  documents: 2000

default_seconds: 600
