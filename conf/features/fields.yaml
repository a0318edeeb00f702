# For rows that mix numbers, categories, dates and text.
_target_: aal.features.fields.Fields
categories: 100  # The most that one column keeps apart.
dimensions: 50  # For each column of text.
stemmer: porter  # Or a language, such as german, or none.
