# The data set's own split.
_target_: aal.data.splits.Published
