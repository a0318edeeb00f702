_target_: aal.features.views.Last
