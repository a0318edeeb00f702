# @package _global_
defaults:
  - override /split: cv2

dataset:
  _target_: aal.data.short_texts.Screening
  review: Kitchenham_2010

budget: 300
batch_size: 5
trials: 8
