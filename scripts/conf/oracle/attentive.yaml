_target_: buried.Attentive
