# @package _global_
defaults:
  - override /split: published
  - override /oracle: noisy
  - override /cost: learned

dataset:
  _target_: aal.data.renamed.Renamed
  names: numbered
  source: {_target_: aal.data.usenet.Newsgroups}

budget: 10800
batch_size: 5
trials: 5
