# Seconds by size, as aal study measures them: "cost.seconds={10: 4.2, 50: 9.0}"
_target_: aal.costs.fixed.TableCost
seconds: ???
