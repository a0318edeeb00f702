import re

import numpy as np
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from aal import AalError
from aal.data.imdb import Imdb
from aal.features.bins import Bins
from aal.features.ngrams import Ngrams
from aal.features.numeric import Numeric
from aal.features.tfidf import Lsa, Tfidf
from aal.features.views import BUILT_IN
from aal.items.kinds import Documents
from aal.items.words import count_words, first_words, split_words
from tests.helpers import demo

TEXTS = demo()[0]


def stems(text):
    return Stemmer.Stemmer("porter").stemWords(re.findall(r"\b\w+\b", text))


def gram(rows):
    """Compares features whatever the order of their columns."""
    return (rows @ rows.T).toarray()


def test_ngrams_match_count_vectorizer_on_fitted_and_new_documents():
    theirs = CountVectorizer(tokenizer=stems, token_pattern=None, ngram_range=(1, 3), min_df=5, binary=True)
    ours = Ngrams()
    assert (gram(ours.fit(TEXTS[:200])[np.arange(200)]) == gram(theirs.fit_transform(TEXTS[:200]))).all()
    assert (gram(ours.transform(TEXTS[200:])) == gram(theirs.transform(TEXTS[200:]))).all()


def test_tfidf_matches_scikit_learn():
    theirs = TfidfVectorizer(tokenizer=stems, token_pattern=None, ngram_range=(1, 2), min_df=2, binary=True)
    assert gram(Tfidf().fit(TEXTS)) == pytest.approx(gram(theirs.fit_transform(TEXTS)), abs=1e-5)


@given(st.lists(st.text(st.sampled_from("ab c\n.-天气ก"), max_size=30), min_size=1, max_size=6), st.integers(1, 8))
def test_a_prefixs_features_are_those_of_its_text(texts, size):
    features = Ngrams()
    (derived,) = features.fit(texts).prefixes(np.arange(len(texts)), [size])
    assert (derived.toarray() == features.transform([first_words(text, size) for text in texts]).toarray()).all()


@pytest.mark.parametrize(
    "view, expected",
    [
        ("first", "One two three. Four"),
        ("last", "five six seven eight."),
        ("ends", "One two […] seven eight."),
        ("sentences", "One two three."),
    ],
)
def test_views(view, expected):
    assert Documents(["One two three. Four five six seven eight."]).query(0, BUILT_IN[view], 4).text == expected
    assert Documents(["Too short"]).query(0, BUILT_IN[view], 4).view == "whole"


@pytest.mark.parametrize(
    "text", ["这部电影非常好看，我很喜欢。" * 9, "この映画はとても面白かったです。" * 9, "หนังเรื่องนี้สนุกมาก" * 9]
)
def test_text_without_spaces_is_cut_and_gets_features(text):
    start = first_words(text, 10)
    assert text.startswith(start) and 15 <= len(start) <= 70 and count_words(start) == 10
    assert "".join(split_words(text)) == text
    features = Ngrams()
    features.fit([text, "other words"])
    assert features.transform([start]).nnz > 10


def test_a_stemmer_by_language_or_none():
    assert Ngrams(1, stemmer="german").fit(["Katzen", "Katze"])[np.arange(2)].shape[1] == 1
    assert Ngrams(1, stemmer="none").fit(["cats", "cat"])[np.arange(2)].shape[1] == 2
    with pytest.raises(AalError, match="german"):
        Ngrams(stemmer="klingon")


@pytest.mark.parametrize("kind", [Bins, Numeric])
def test_constant_missing_and_wild_values_stay_finite(kind):
    features = kind()
    features.fit(np.array([[1.0, 7.0, np.nan], [2.0, 7.0, np.nan], [3.0, 7.0, np.nan]]))
    assert np.isfinite(features.transform(np.array([[1e300, -1e300, 5.0], [np.nan, 7.0, np.nan]]))).all()


def test_lsa_serves_a_small_pools_own_documents_as_well_as_new_ones(real_data):
    real_data("aclImdb_v1.tar.gz")
    dataset, gaps = Imdb().load(), []
    for items in np.random.default_rng(0).permutation(len(dataset.items))[:4_800].reshape(8, 600):
        texts, targets, features = [dataset.items[item] for item in items], dataset.targets[items], Lsa()
        pool, rows = features.fit(texts[:300]), features.transform(texts)
        assert np.allclose(rows[:300], pool, atol=1e-5)
        model = LogisticRegression(class_weight="balanced").fit(pool[:100], targets[:100])
        gaps.append(model.score(rows[300:], targets[300:]) - model.score(pool[100:], targets[100:300]))
    assert np.mean(gaps) < 0.025


def test_cached_ngrams_follow_the_vocabulary_they_were_made_with():
    texts = [f"word{n % 50} then word{n % 7} again" for n in range(1_200)]
    for fitted in (texts[:30], texts[:30], texts[30:90]):
        features = Ngrams()
        features.fit(fitted)
        assert np.array_equal(features.transform_cached(texts).toarray(), features.transform(texts).toarray())
