_target_: aal.models.devices.choose
accelerator: auto
precision: 32-true
