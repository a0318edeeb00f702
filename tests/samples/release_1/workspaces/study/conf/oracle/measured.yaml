# Measured by aal study.
defaults: [calibrated, _self_]
rates: {5: 0.0, 10: 0.333}
