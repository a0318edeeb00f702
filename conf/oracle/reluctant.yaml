# Gives the true label when it is sure enough. On data that the paper did not study, it is oracle=calibrated.
_target_: aal.oracles.reluctant.Reluctant
C: ${paper.C}
threshold: ${paper.threshold}
rates: ${paper.rates}
as_published: true  # On the paper's own data it learns from the test part, as theirs did. Otherwise it has its own.
