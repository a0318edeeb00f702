# @package _global_
defaults:
  - override /split: published
  - override /oracle: reluctant
  - override /cost: study_imdb

dataset:
  _target_: aal.data.imdb.Imdb
  path: null
  min_words: 100

paper: {C: 0.3, threshold: 0.4}
