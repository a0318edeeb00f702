# Each column's quantile bin.
_target_: aal.features.bins.Bins
bins: 10
tails: true  # Whether the outermost two are kept for far-out values.
