# @package _global_
# Figure 4 of the stream paper.
trials: 25
checkpoints: 5
budget_share: 0.2

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      strategy: feedback
      dataset: pageblocks,reviews
      strategy.threshold: 0.3,0.4,0.5,0.6,0.7,0.8
