# Measured by aal study.
_target_: aal.costs.fixed.TableCost
seconds: {5: 5.5, 10: 7.333}
