# @package _global_
# Tables 2 and 3 and Figures 2 and 3 of the stream paper, and the same on its 3:7 split.
trials: 25

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      split: holdout,cv2,cv10
      dataset: thyroid,pageblocks,ecoli,reviews
      strategy: feedback,low_likelihood,qbc_entropy,minimal_variance,low_lik_qbc,stream_random
