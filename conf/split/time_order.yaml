# Test, then train, on each row in turn. For streams.
_target_: aal.data.splits.TimeOrder
