"""The first paper's features and one of its trials, beside plain scikit-learn."""

import os
import re
import tempfile
import time
from functools import cache

import numpy as np
from scipy import sparse

from aal.data.imdb import Imdb
from aal.items.words import count_words, first_words

SIZES = [10, 25, 50, 75, 100]
TRIALS = 3


def pool_documents() -> list[str]:
    dataset = Imdb().load()
    return [
        text for text, test in zip(dataset.items, dataset.is_test, strict=True) if not test and count_words(text) >= 100
    ]


def ngrams_aal() -> dict:
    from aal.features.ngrams import Ngrams

    documents = pool_documents()
    with tempfile.TemporaryDirectory() as os.environ["AAL_CACHE"]:
        start, everything = time.perf_counter(), np.arange(len(documents))
        rows = Ngrams().fit(documents)
        matrices = [rows[everything], *rows.prefixes(everything, SIZES)]
        return {"seconds": time.perf_counter() - start, "columns": matrices[0].shape[1]}


def count_vectorizer():
    import Stemmer
    from sklearn.feature_extraction.text import CountVectorizer

    stem, token = cache(Stemmer.Stemmer("porter").stemWord), re.compile(r"\w+")
    return CountVectorizer(
        tokenizer=lambda text: list(map(stem, token.findall(text))),
        token_pattern=None,
        ngram_range=(1, 3),
        min_df=5,
        binary=True,
        dtype=np.float32,
    )


def ngrams_scikit_learn() -> dict:
    documents, vectorizer = pool_documents(), count_vectorizer()
    start = time.perf_counter()
    matrices = [vectorizer.fit_transform(documents)]
    matrices += [vectorizer.transform([first_words(text, size) for text in documents]) for size in SIZES]
    return {"seconds": time.perf_counter() - start, "columns": matrices[0].shape[1]}


def trial_aal(*overrides: str) -> dict:
    def trial(assembler, pool, data, number, answer, cost):
        learner, spent = assembler.simulated_learner(pool, (0, 1), number), 0.0
        for item in data.seeds:
            learner.teach(item, data.train_targets[item])
        while spent < 3600:
            query = learner.ask()
            learner.tell(query, answer(query))
            spent += cost.expected(np.array([query.size]))[0]
        return lambda rows: learner.state().student.predict_proba(rows).numpy()

    return _trials(trial, *overrides)


def trial_liblinear() -> dict:
    """It gets aal's features and prefixes for nothing, and refits a model only when its data has changed."""
    from sklearn.linear_model import LogisticRegression

    from aal.features.views import First

    def fit(rows, targets):
        matrix = sparse.vstack(rows, format="csr")
        matrix.eliminate_zeros()
        used = np.unique(matrix.indices)
        model = LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0).fit(_small(matrix[:, used]), targets)
        weights = np.zeros(matrix.shape[1], dtype=np.float32)
        weights[used] = model.coef_[0]
        return lambda rows: 1 / (1 + np.exp(-(rows @ weights + model.intercept_[0])))

    def trial(assembler, pool, data, number, answer, cost):
        rng, unasked, spent = np.random.default_rng(number), np.ones(len(pool), dtype=bool), 0.0
        rows, targets, shown, answered = [pool.rows[data.seeds]], list(data.train_targets[data.seeds]), [], []
        unasked[data.seeds], prices = False, cost.expected(np.array(SIZES))
        student, neutrality = fit(rows, targets), None
        while spent < 3600:
            items = rng.choice(np.flatnonzero(unasked), 250, replace=False)
            doubt, prefixes = 0.5 - abs(student(pool.rows[items]) - 0.5), pool.rows.prefixes(items, SIZES)
            chances = np.array([neutrality(part) if neutrality else np.ones(len(items)) for part in prefixes])
            size, place = np.unravel_index((doubt * chances / prices[:, None]).argmax(), chances.shape)
            label = answer(pool.query(items[place], First(), SIZES[size]))
            unasked[items[place]], spent = False, spent + prices[size]
            shown, answered = (
                [sparse.vstack([*shown, prefixes[size][[place]]], format="csr")],
                [*answered, label is not None],
            )
            shown[0].eliminate_zeros()
            if label is not None:
                rows, targets = [sparse.vstack([*rows, pool.rows[items[[place]]]], format="csr")], [*targets, label]
                student = fit(rows, targets)
            if len(set(answered)) == 2:
                neutrality = fit(shown, answered)
        return lambda rows: np.column_stack([1 - student(rows), student(rows)])

    return _trials(trial)


def _small(matrix):
    return sparse.csr_array(
        (matrix.data, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)), matrix.shape
    )


def _trials(trial, *overrides: str) -> dict:
    """Time the learner alone: the oracle's time is taken off."""
    from sklearn.metrics import roc_auc_score

    from aal.config.assemble import Assembler
    from aal.config.build import Builder
    from aal.config.compose import compose
    from aal.experiment.trials import Trials
    from aal.items.kinds import Documents

    assembler = Assembler(compose(["dataset=imdb", "strategy=dynamic_unc", *overrides]), "text")
    build = Builder(assembler.settings)
    source, oracle = Trials(build("dataset").load(), build("split"), 0, "commonest", None), build("oracle")
    data = source.draw(0)
    oracle.prepare(data.knowledge)
    pool = assembler.pool(Documents(data.train))
    test, seconds, aucs = pool.features.transform(data.test), [0.0], []

    def answer(query):
        start = time.perf_counter()
        label = oracle.answer(query, int(data.train_targets[query.item]))
        seconds[0] -= time.perf_counter() - start
        return label

    for number in range(TRIALS):
        start = time.perf_counter()
        model = trial(assembler, pool, source.draw(number), number, answer, build("cost"))
        seconds[0] += time.perf_counter() - start
        aucs.append(roc_auc_score(data.test_targets, model(test)[:, 1]))
    return {"seconds": seconds[0] / TRIALS, "auc": float(np.mean(aucs))}
