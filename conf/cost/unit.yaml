# The budget counts questions.
_target_: aal.costs.fixed.UnitCost
