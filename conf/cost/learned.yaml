# Starts from this speed, and follows the annotator's own times. A simulation charges this speed.
_target_: aal.costs.learned.LearnedCost
per_question: 5.0
per_word: 0.123
