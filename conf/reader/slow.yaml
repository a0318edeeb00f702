# Decides as fast as expected, but reads at a third of the speed.
_target_: aal.oracles.readers.Reader
deciding: 1.0
reading: 3.0
