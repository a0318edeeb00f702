"""The names under which aal's own classes are stored. A class may move, but its tag never changes."""

from __future__ import annotations

from typing import NamedTuple


class Stored(NamedTuple):
    home: str
    """Imported only when a file needs it, since some take seconds."""
    version: int = 1
    """Raise it when `state()` changes, so that an older aal refuses it. `from_state` must still take the old."""


TAGS = {
    "bins": Stored("aal.features.bins.Bins"),
    "centred_encoder": Stored("aal.features.centred.CentredEncoder"),
    "chain": Stored("aal.features.chain.Chain"),
    "characters": Stored("aal.features.characters.CharacterGrams"),
    "encoder": Stored("aal.features.encoder.Encoder", version=2),
    "fields": Stored("aal.features.fields.Fields"),
    "image_model": Stored("aal.features.image_model.ImageModel"),
    "lsa": Stored("aal.features.tfidf.Lsa", version=2),
    "lsa_with_terms": Stored("aal.features.tfidf.LsaWithTerms"),
    "ngrams": Stored("aal.features.ngrams.Ngrams"),
    "numeric": Stored("aal.features.numeric.Numeric"),
    "photos": Stored("aal.features.photos.PhotoEncoder"),
    "reader": Stored("aal.features.readings.Reader"),
    "sentence_model": Stored("aal.features.sentence_model.SentenceModel"),
    "side_by_side": Stored("aal.features.side_by_side.SideBySide"),
    "tfidf": Stored("aal.features.tfidf.Tfidf", version=2),
    "kernel": Stored("aal.models.kernel.KernelClassifier"),
    "l1_logistic": Stored("aal.models.logistic.L1Logistic", version=2),
    "l2_logistic": Stored("aal.models.logistic.L2Logistic", version=2),
    "lightning": Stored("aal.models.network.LightningClassifier"),
    "mix": Stored("aal.models.mix.Mix"),
    "mlp": Stored("aal.models.mlp.Mlp"),
    "naive_bayes": Stored("aal.models.naive_bayes.NaiveBayes", version=2),
    "reordered": Stored("aal.models.reordered.Reordered"),
    "scikit": Stored("aal.models.scikit.ScikitClassifier", version=2),
    "self_trained": Stored("aal.models.self_trained.SelfTrained"),
    "one_per_tag": Stored("aal.models.tagger.OnePerTag"),
    "tag_kernel": Stored("aal.models.tagger.TagKernel"),
    "tag_mix": Stored("aal.models.tagger.TagMix"),
    "trees": Stored("aal.models.trees.Trees"),
}

# Saved models of format 1 name classes by the paths that they had then, and hold version 1 of each.
FORMAT_1_TAGS = {
    "aal.features.bins.Bins": "bins",
    "aal.features.chain.Chain": "chain",
    "aal.features.encoder.Encoder": "encoder",
    "aal.features.tfidf.Lsa": "lsa",
    "aal.features.tfidf.LsaWithTerms": "lsa_with_terms",
    "aal.features.ngrams.Ngrams": "ngrams",
    "aal.features.numeric.Numeric": "numeric",
    "aal.features.tfidf.Tfidf": "tfidf",
    "aal.models.logistic.L1Logistic": "l1_logistic",
    "aal.models.logistic.L2Logistic": "l2_logistic",
    "aal.models.network.LightningClassifier": "lightning",
    "aal.models.mlp.Mlp": "mlp",
    "aal.models.naive_bayes.NaiveBayes": "naive_bayes",
    "aal.models.scikit.ScikitClassifier": "scikit",
    "aal.models.self_trained.SelfTrained": "self_trained",
    "aal.models.trees.Trees": "trees",
}
