# @package _global_
# 1,797 handwritten digits of 8 by 8 pixels. They come with scikit-learn, so nothing is downloaded.
defaults:
  - override /split: holdout

dataset:
  _target_: aal.data.digits.Digits
