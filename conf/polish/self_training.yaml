# Uses the unlabelled pool when it predicts. It needs features=lsa, and otherwise does nothing.
_target_: aal.learners.polish.SelfTraining
mix: 0.7
