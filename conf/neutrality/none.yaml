_target_: aal.models.neutrality.AlwaysAnswers
