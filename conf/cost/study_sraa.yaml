# Table 1 of "Anytime Active Learning".
_target_: aal.costs.fixed.TableCost
seconds: {10: 5.2, 25: 6.5, 50: 7.6, 75: 9.1, 100: 10.3}
