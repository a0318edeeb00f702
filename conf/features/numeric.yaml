# A table's columns, standardised. A missing value becomes its column's mean.
_target_: aal.features.numeric.Numeric
