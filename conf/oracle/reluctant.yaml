# Gives the true label when it is sure enough. On data that the paper did not study, it is oracle=calibrated.
_target_: aal.oracles.reluctant.Reluctant
C: ${paper.C}
threshold: ${paper.threshold}
rates: ${paper.rates}
