# The papers of a systematic review, of which few were included.
_target_: aal.data.short_texts.Screening
review: Kitchenham_2010  # Or Bannach-Brown_2019.
path: null
