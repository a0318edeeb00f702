# @package _global_
# Figures 1, 3 and 4 and Table 2 of "Anytime Active Learning".
trials: 10
batch_size: 10

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      dataset: imdb
      strategy: dynamic_const,dynamic_unc
