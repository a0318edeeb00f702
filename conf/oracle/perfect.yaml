_target_: aal.oracles.base.Perfect
