_target_: aal.costs.fixed.ReadingCost
per_question: 5.0
per_word: 0.123
