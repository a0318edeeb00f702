# @package _global_
# Tables 4 to 6 of the stream paper.
trials: 25
checkpoints: 5

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      budget_share: 0.1,0.3
      dataset: thyroid,ecoli,reviews
      strategy: entropy,comb,exploration,feedback
