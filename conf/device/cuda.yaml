_target_: aal.models.devices.choose
accelerator: cuda
precision: 32-true
