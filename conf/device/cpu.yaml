_target_: aal.models.devices.choose
accelerator: cpu
precision: 32-true
