# Takes just what the cost group expects.
_target_: aal.oracles.readers.Reader
