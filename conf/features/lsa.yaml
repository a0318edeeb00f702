# The main directions of TF-IDF. It needs no download.
_target_: aal.features.tfidf.Lsa
dimensions: 200
longest: 2
terms: 50000
stemmer: porter  # Or a language, such as german, or none.
