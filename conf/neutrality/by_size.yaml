_target_: aal.models.neutrality.BySize
