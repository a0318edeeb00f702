# Like oracle=reluctant, but it answers with its own guess, which may be wrong.
_target_: aal.oracles.reluctant.Reluctant
C: ${paper.C}
threshold: ${paper.threshold}
rates: ${paper.rates}
guesses: true
