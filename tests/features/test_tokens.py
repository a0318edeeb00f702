import unicodedata

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aal.features import token_numbers
from aal.features.ngrams import Ngrams
from aal.features.pool import Pool
from aal.features.tokens import TOKEN, Tokenizer
from aal.features.views import BUILT_IN
from aal.items.kinds import Documents
from aal.items.words import split_words
from tests.helpers import demo


def plainly(texts):
    return [
        (token, document, place)
        for document, text in enumerate(texts)
        for place, word in enumerate(split_words(text), start=1)
        for token in TOKEN.findall(unicodedata.normalize("NFKC", word).lower())
    ]


def scanned(texts):
    tokens = Tokenizer(None)(texts)
    return list(
        zip([tokens.stems[n] for n in tokens.stem], tokens.document.tolist(), tokens.word.tolist(), strict=True)
    )


@given(
    st.lists(st.text(st.sampled_from("aB_9 \t\n\0\x1c\x85\xa0.-'éİßﬁ½天气。กั🙂\u0301\ud83d"), max_size=25), max_size=6)
)
def test_scanning_bytes_finds_what_a_regular_expression_does(texts):
    assert scanned(texts) == plainly(texts)


def test_tokens_that_start_alike_or_share_a_slot_stay_apart(monkeypatch):
    monkeypatch.setattr(token_numbers, "SLOT_BITS", 5)
    words = ["a" * length + end for length in range(20) for end in ("", "b", "é", "c,")]
    texts = [" ".join(np.random.default_rng(seed).choice(words, seed % 7 * 30)) for seed in range(200)]
    assert scanned(texts) == plainly(texts)


def test_many_documents_are_transformed_as_they_were_fitted():
    texts, features = [*demo()[0][:300], ""] * 8, Ngrams()
    assert (features.fit(texts)[np.arange(len(texts))] != features.transform(texts)).nnz == 0


def test_a_questions_features_are_those_of_the_text_that_it_showed():
    pool = Pool(Documents(demo()[0][:50]), Ngrams())
    for view in BUILT_IN.values():
        for size in (10, 3, 25, 10_000):
            query = pool.query(7, view, size)
            assert (pool.features_of([query]) != pool.features.transform([query.text])).nnz == 0
