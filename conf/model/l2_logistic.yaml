_target_: aal.models.logistic.L2Logistic
C: 1.0
balanced: true  # Whether each class weighs the same in all.
tolerance: 0.01
max_steps: 20000
