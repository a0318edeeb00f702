import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import aal
from aal.features import tfidf
from aal.features.characters import CharacterGrams
from aal.features.tfidf import Tfidf
from aal.utils.digests import digests
from tests.helpers import TOPICS, topical


def test_runs_of_characters_are_scikit_learns():
    texts = ["Card not working", "my cards work", "working abroad", "", "Überweisung fehlt", "überweisen"]
    theirs = CountVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, binary=True).fit(texts)
    ours = CharacterGrams.found_in(texts)
    order = np.argsort(grams := digests(theirs.get_feature_names_out()))
    assert ours.grams.tolist() == grams[order].tolist()
    assert np.array_equal(
        ours.transform(["carded worker"]).toarray(), theirs.transform(["carded worker"]).toarray()[:, order]
    )


def test_only_short_texts_get_them_and_then_a_slip_is_understood():
    long = Tfidf(short=25)
    long.fit(topical(20)[0])
    assert long.characters is None
    learner = aal.pool_learner(
        ["refund please", "a refund now", "delivery late", "no delivery"], ["refund", "delivery"]
    )
    assert learner.predict(["refnd or refun", "delivry"]) == ["refund", "delivery"]


@pytest.mark.parametrize("overrides", [[], ["names=false", "model=l2_logistic"], ["features.short=99"]])
def test_a_light_model_is_smaller_and_predicts_alike(tmp_path, monkeypatch, overrides):
    (texts, labels), (new, _) = topical(600), topical(300, seed=1)
    monkeypatch.setattr(tfidf, "LIGHT_VALUES", 200 * 650)
    learner = aal.pool_learner(texts, TOPICS, ["features.terms=1500", *overrides], labels=labels[:60] + [None] * 540)
    learner.save(tmp_path / "full.aal")
    aal.load_model(tmp_path / "full.aal").save(tmp_path / "light.aal", light=True)
    assert (tmp_path / "light.aal").stat().st_size < (tmp_path / "full.aal").stat().st_size / 2
    light = aal.load_model(tmp_path / "light.aal")
    assert np.mean(np.array(light.predict(new)) == learner.predict(new)) > 0.95


def test_dropping_unused_ngrams_changes_no_row():
    texts, _ = topical(300)
    features = Tfidf(longest=2, terms=700, short=99)
    rows = features.fit(texts)
    assert len(features.light().ngrams.keys[1]) < len(features.ngrams.keys[1])
    assert (features.light().transform(texts) != rows).nnz == 0
