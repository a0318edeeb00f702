_target_: aal.features.views.First
