_target_: aal.models.devices.choose
accelerator: mps
precision: 32-true
