_target_: aal.models.logistic.L1Logistic
C: 1.0
balanced: false  # Whether each class weighs the same in all.
tolerance: 0.01
max_steps: 20000
solver: sgd  # Proximal SGD on mini-batches. Or accelerated, on the full batch, or auto, which chooses by the size.
