# Any LightningModule can stand in for this one.
_target_: aal.models.network.LightningClassifier
steps: 100
batch_size: 64
module:
  _target_: aal.models.mlp.Mlp
  _partial_: true
  hidden: 64
  learning_rate: 0.01
  weight_decay: 0.001
