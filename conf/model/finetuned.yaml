# model=stacking, whose encoder is trained on the labels before it predicts. Questions go by the frozen one.
defaults:
  - stacking

finetuning:
  _target_: aal.learners.finetuning.Finetuning
  epochs: 4
  max_steps: 2000
  batch_size: 16
  learning_rate: 0.0001
  held_out: 0.15  # These labels decide whether the trained encoder is kept.
