# Statements on global warming, in 3 classes.
_target_: aal.data.short_texts.Stance
path: null
suggest: false  # Whether the learner gets GPT-4o's recorded labels, as suggestions.
