_target_: aal.features.views.Whole
