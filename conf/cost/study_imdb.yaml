# Table 1 of "Anytime Active Learning".
_target_: aal.costs.fixed.TableCost
seconds: {10: 5.7, 25: 8.2, 50: 10.9, 75: 15.9, 100: 16.7}
