_target_: aal.features.views.Sentences
