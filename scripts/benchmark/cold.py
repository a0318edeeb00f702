"""From IMDB's texts to a run's first question, with nothing cached: the features, the test set and the oracle."""

import os
import tempfile
import time

from sklearn.metrics import roc_auc_score
from text import SIZES, count_vectorizer

from aal.config.assemble import Assembler
from aal.config.build import Builder
from aal.config.compose import compose
from aal.experiment.pool_session import TestFeatures
from aal.experiment.trials import Trials
from aal.items.kinds import Documents
from aal.items.words import first_words


def loaded():
    assembler = Assembler(compose(["dataset=imdb", "strategy=dynamic_unc"]), "text")
    build = Builder(assembler.settings)
    return assembler, build, Trials(build("dataset").load(), build("split"), 0, "commonest", None).draw(0)


def aal() -> dict:
    assembler, build, data = loaded()
    with tempfile.TemporaryDirectory() as os.environ["AAL_CACHE"]:
        start, oracle = time.perf_counter(), build("oracle")
        oracle.prepare(data.knowledge)
        pool = assembler.pool(Documents(data.train))
        TestFeatures(data.test).under(pool.features)
        learner = assembler.simulated_learner(pool, (0, 1), 0)
        for item in data.seeds:
            learner.teach(item, data.train_targets[item])
        learner.ask()
        seconds = time.perf_counter() - start
    scores = oracle.classifier.predict_proba(pool.all_rows)[:, 1]
    return {"seconds": seconds, "oracle_auc": roc_auc_score(data.train_targets, scores)}


def scikit_learn() -> dict:
    """It transforms the test set once for both of its uses, and does not measure the oracle's rates as aal does."""
    from sklearn.linear_model import LogisticRegression

    (_, _, data), vectorizer = loaded(), count_vectorizer()
    start = time.perf_counter()
    rows, test = vectorizer.fit_transform(data.train), vectorizer.transform(data.test)
    oracle = LogisticRegression(C=0.3, l1_ratio=1, solver="liblinear", random_state=0).fit(test, data.test_targets)
    student = LogisticRegression(l1_ratio=1, solver="liblinear").fit(rows[data.seeds], data.train_targets[data.seeds])
    student.predict_proba(rows[:250])
    for size in SIZES:
        vectorizer.transform([first_words(text, size) for text in data.train[:250]])
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "oracle_auc": roc_auc_score(data.train_targets, oracle.predict_proba(rows)[:, 1])}
