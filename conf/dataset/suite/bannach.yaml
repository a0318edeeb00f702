# @package _global_
# Set aside: the method was fixed before it was run.
defaults:
  - override /split: cv2

dataset:
  _target_: aal.data.short_texts.Screening
  review: Bannach-Brown_2019

budget: 300
batch_size: 5
trials: 8
