# Least squares with a Gaussian kernel.
_target_: aal.models.kernel.KernelRidge
C: 10.0
balanced: false  # Whether each class weighs the same in all.
gamma: 0.75  # Two unrelated rows are alike by exp(-2 × this).
landmarks: 2000  # The most labelled rows that an item is compared with. Every label counts all the same.
