# @package _global_
# Its class names alone would solve it.
defaults:
  - override /oracle: recorded

dataset:
  _target_: aal.data.renamed.Renamed
  names: numbered
  source: {_target_: aal.data.short_texts.AgNews}

budget: 300
batch_size: 5
trials: 5
