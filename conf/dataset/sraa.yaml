# @package _global_
defaults:
  - override /oracle: reluctant
  - override /cost: study_sraa

dataset:
  _target_: aal.data.usenet.Sraa
  path: null
  min_words: 100

paper:
  C: 0.01
  threshold: 0.3
  rates: {10: 0.50, 25: 0.38, 50: 0.42, 75: 0.22, 100: 0.13}
