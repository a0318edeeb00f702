_target_: aal.experiment.loggers.TensorBoard
