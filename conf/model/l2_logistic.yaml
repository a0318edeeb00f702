_target_: aal.models.logistic.L2Logistic
C: 2.0
balanced: true  # Whether each class weighs the same in all.
tolerance: 0.01
max_steps: 20000
solver: auto  # sgd on mini-batches, accelerated on the full batch, or auto, which chooses by the size.
