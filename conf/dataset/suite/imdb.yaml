# @package _global_
defaults:
  - override /split: published
  - override /oracle: noisy
  - override /cost: learned

dataset:
  _target_: aal.data.renamed.Renamed
  names: numbered
  source: {_target_: aal.data.imdb.Imdb}

budget: 3600
batch_size: 2
paper: {C: 0.3, threshold: 0.4}
trials: 5
