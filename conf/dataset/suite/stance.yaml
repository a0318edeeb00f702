# @package _global_
defaults:
  - override /split: cv2

dataset:
  _target_: aal.data.short_texts.Stance

budget: 300
batch_size: 5
trials: 8
