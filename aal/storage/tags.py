"""The names under which aal's own classes are stored. A class may move, but its tag never changes."""

from __future__ import annotations

from typing import NamedTuple


class Stored(NamedTuple):
    home: str
    """Imported only when a file needs it, since some take seconds."""
    version: int = 1
    """Raise it when `state()` changes, so that an older aal refuses it. Add the step to migrations.py."""


TAGS = {
    "bins": Stored("aal.features.bins.Bins"),
    "centred_encoder": Stored("aal.features.centred.CentredEncoder"),
    "chain": Stored("aal.features.chain.Chain"),
    "characters": Stored("aal.features.characters.CharacterGrams", version=2),
    "encoder": Stored("aal.features.encoder.Encoder", version=2),
    "fields": Stored("aal.features.fields.Fields", version=2),
    "image_model": Stored("aal.features.image_model.ImageModel"),
    "lsa": Stored("aal.features.tfidf.Lsa", version=2),
    "ngrams": Stored("aal.features.ngrams.Ngrams", version=2),
    "numeric": Stored("aal.features.numeric.Numeric", version=2),
    "photos": Stored("aal.features.photos.PhotoEncoder"),
    "reader": Stored("aal.features.feature_views.FeatureViews"),
    "sentence_model": Stored("aal.features.sentence_model.SentenceModel", version=2),
    "side_by_side": Stored("aal.features.side_by_side.SideBySide"),
    "tfidf": Stored("aal.features.tfidf.Tfidf", version=2),
    "adapter": Stored("aal.models.members.Adapter"),
    "calibrated": Stored("aal.models.calibration.Calibrated"),
    "combiner": Stored("aal.models.combiner.LogisticCombiner"),
    "discriminant": Stored("aal.models.linear.LinearDiscriminant"),
    "kernel": Stored("aal.models.kernel.KernelRidge", version=2),
    "familiarity": Stored("aal.models.familiarity.Familiarity"),
    "keywords": Stored("aal.models.keywords.Keywords"),
    "l1_logistic": Stored("aal.models.logistic.L1Logistic", version=2),
    "l2_logistic": Stored("aal.models.logistic.L2Logistic", version=2),
    "lightning": Stored("aal.models.network.LightningClassifier"),
    "linear": Stored("aal.models.linear.Linear"),
    "members": Stored("aal.models.members.Members"),
    "mlp": Stored("aal.models.mlp.Mlp", version=2),
    "multinomial_nb": Stored("aal.models.linear.MultinomialNB"),
    "naive_bayes": Stored("aal.models.naive_bayes.NaiveBayes", version=2),
    "on_view": Stored("aal.models.members.OnView"),
    "optimism": Stored("aal.models.calibration.Optimism"),
    "scikit": Stored("aal.models.scikit.ScikitClassifier", version=2),
    "self_training": Stored("aal.models.self_training.SelfTrained"),
    "stacking": Stored("aal.models.stacking.StackingClassifier"),
    "temperature": Stored("aal.models.calibration.Temperature"),
    "thresholds": Stored("aal.models.calibration.Thresholds"),
    "trees": Stored("aal.models.trees.Trees"),
    "weak_labels": Stored("aal.models.weak_supervision.WeakLabels"),
    "zero_shot": Stored("aal.models.weak_supervision.ZeroShot"),
    "logistic_kernel": Stored("aal.storage.migrations.LogisticKernelOfFormat2"),
    "self_trained": Stored("aal.storage.migrations.SelfTrainedOfFormat1"),
}
