# @package _global_
# Figure 2 of "Anytime Active Learning": every fixed size.
trials: 10
batch_size: 10

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: imdb
      strategy: static_const,static_unc
      strategy.k: 10,25,50,75,100
