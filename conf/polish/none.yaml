# Predict with the model that chooses the questions.
_target_: aal.learners.polish.NoPolish
