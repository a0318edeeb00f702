# Replays what people answered, mistakes included: dataset=agnews, or the column dataset.answers of a file.
_target_: aal.oracles.recorded.Recorded
