_target_: aal.experiment.loggers.NoLogger
