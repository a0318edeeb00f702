_target_: aal.features.views.Ends
