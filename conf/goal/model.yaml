# A good classifier, for the least time.
_target_: aal.goals.model.BestModel
margin: 0.05  # Random checks stop once the accuracy is known to within this.
