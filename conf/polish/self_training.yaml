# Uses the unlabelled pool when it predicts. It needs features=lsa, and otherwise does nothing.
_target_: aal.learners.polish.SelfTraining
rounds: 2
mix: 0.7
