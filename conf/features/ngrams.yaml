# Binary, stemmed 1- to 3-grams.
_target_: aal.features.ngrams.Ngrams
longest: 3
min_documents: 5
stemmer: porter  # Or a language, such as german, or none.
