# Searches for the C and threshold that match these shares of "can't tell".
_target_: aal.oracles.reluctant.Reluctant
C: null
threshold: null
rates: ${paper.rates}
