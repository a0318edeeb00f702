_target_: short_first.ShortFirst
candidates: 100
