# Statements on global warming, in 3 classes.
_target_: aal.data.short_texts.Stance
path: null
