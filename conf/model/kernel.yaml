# Least squares with a Gaussian kernel. Above 3,000 labels it is logistic regression on kernel features.
_target_: aal.models.kernel.KernelClassifier
C: 10.0
balanced: false  # Whether each class weighs the same in all.
solver: auto  # With sgd or accelerated, it is logistic regression at any size.
tolerance: 0.01  # These two are the logistic regression's.
max_steps: 20000
