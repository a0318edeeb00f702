# The main directions of TF-IDF. It needs no download.
_target_: aal.features.tfidf.Lsa
dimensions: 200
longest: 2
terms: 50000
short: 25  # Where most documents have at most this many words, runs of characters count too.
stemmer: porter  # Or a language, such as german, or none.
