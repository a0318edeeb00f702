# A curve over the snippet's size, which starts by expecting more of longer ones.
_target_: aal.models.neutrality.SizeCurve
