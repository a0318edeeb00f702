_target_: aal.models.network.LightningClassifier
steps: 20
module: {_target_: own_parts.Linear, _partial_: true}
