# @package _global_
# Set aside: the method was fixed before it was run.
defaults:
  - override /split: cv2

dataset:
  _target_: aal.data.reviews.Reviews

budget: 100  # The pool is small.
batch_size: 2
trials: 8
