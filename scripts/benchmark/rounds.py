"""One round of uncertainty sampling: refit L2 logistic regression, score 20,000 sparse documents, pick 10."""

import time

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from aal.data.imdb import Imdb
from aal.features.tfidf import Tfidf

POOL, START, ROUNDS = 20_000, 200, 20
# scikit-activeml takes only dense arrays, which for more terms would not fit in memory.
TERMS = 5_000


def reviews():
    dataset = Imdb().load()
    firsts = list({text: item for item, text in enumerate(dataset.items)}.values())
    order = np.random.default_rng(0).permutation(firsts)[: POOL + 5_000]
    texts, features = [dataset.items[item] for item in order], Tfidf(longest=1, terms=TERMS)
    rows = features.fit(texts[:POOL])
    return (
        texts[:POOL],
        rows,
        dataset.targets[order[:POOL]],
        features.transform(texts[POOL:]),
        dataset.targets[order[POOL:]],
    )


def timed(one_round, predict, truth) -> dict:
    seconds = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        one_round()
        seconds.append(time.perf_counter() - start)
    return {"ms": 1e3 * float(np.median(seconds)), "auc": roc_auc_score(truth, predict()[:, 1])}


def aal_round() -> dict:
    from aal.config.assemble import Assembler, pool_settings
    from aal.features.pool import Pool
    from aal.items.kinds import Documents

    texts, _, targets, test, truth = reviews()
    model = ["model=l2_logistic", "model.C=1", "model.balanced=false"]
    settings = pool_settings(["strategy=uncertainty", "strategy.subsample=null", "batch_size=10", *model])
    learner = Assembler(settings, "text").pool_learner(Pool(Documents(texts), Tfidf(longest=1, terms=TERMS)), (0, 1))
    for item in range(START):
        learner.teach(item, targets[item])

    def one_round():
        for _ in range(10):
            query = learner.ask()
            learner.tell(query, targets[query.item])

    return timed(one_round, lambda: learner.state().student.predict_proba(test).numpy(), truth)


def small_text() -> dict:
    from small_text import LeastConfidence, PoolBasedActiveLearner, SklearnClassifierFactory, SklearnDataset

    _, rows, targets, test, truth = reviews()
    pool = SklearnDataset(csr_matrix(rows), targets, target_labels=np.arange(2))
    learner = PoolBasedActiveLearner(SklearnClassifierFactory(LogisticRegression(), 2), LeastConfidence(), pool)
    learner.initialize_data(np.arange(START), targets[:START])
    held_out = SklearnDataset(csr_matrix(test), truth, target_labels=np.arange(2))
    return timed(
        lambda: learner.update(targets[learner.query(10)]), lambda: learner.classifier.predict_proba(held_out), truth
    )


def scikit_activeml() -> dict:
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    _, rows, targets, test, truth = reviews()
    rows, known = rows.toarray(), np.where(np.arange(POOL) < START, targets, np.nan)
    model, strategy = SklearnClassifier(LogisticRegression(), classes=[0, 1]), UncertaintySampling(random_state=0)

    def one_round():
        picked = strategy.query(rows, known, model, batch_size=10)
        known[picked] = targets[picked]

    return timed(one_round, lambda: model.fit(rows, known).predict_proba(test.toarray()), truth)
