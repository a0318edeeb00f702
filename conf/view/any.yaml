# The strategy chooses.
_target_: aal.features.views.AnyOf
views:
  - _target_: aal.features.views.First
  - _target_: aal.features.views.Last
  - _target_: aal.features.views.Ends
  - _target_: aal.features.views.Sentences
