# Each column's quantile bin.
_target_: aal.features.bins.Bins
bins: 10
