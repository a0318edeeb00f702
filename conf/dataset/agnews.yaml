# @package _global_
# News items in 4 classes, with people's answers, of which a fifth are wrong.
defaults:
  - override /oracle: recorded

dataset:
  _target_: aal.data.short_texts.AgNews
  path: null
