# Skims, so that words cost little.
_target_: aal.oracles.readers.Reader
deciding: 0.7
reading: 0.2
