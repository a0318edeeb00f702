"""The wait after an answer, with 770 classes and 2,000 labels."""

import time

import numpy as np

LABELS, ANSWERS, TEST, PARTS = 2_000, 100, 2_000, 10


def fine_classes():
    """Cut each of Banking77's classes in ten, by the words of its questions. Every class is among the first labels."""
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    from aal.data.short_texts import Banking77

    dataset = Banking77().load()
    order = np.random.default_rng(0).permutation(list({text: n for n, text in enumerate(dataset.items)}.values()))
    texts, targets = [dataset.items[item] for item in order], dataset.targets[order]
    rows, parts = TfidfVectorizer().fit_transform(texts), np.zeros(len(texts), int)
    for target in np.unique(targets):
        parts[targets == target] = KMeans(PARTS, n_init=1, random_state=0).fit_predict(rows[targets == target])
    labels = [f"{dataset.classes[target]} {part}" for target, part in zip(targets, parts, strict=True)]
    firsts = np.unique(labels, return_index=True)[1]
    order = [*firsts, *np.setdiff1d(np.arange(len(texts)), firsts)]
    return [texts[item] for item in order], [labels[item] for item in order]


def timed() -> dict:
    import aal

    texts, labels = fine_classes()
    known = labels[:LABELS] + [None] * (len(labels) - LABELS - TEST)
    learner, seconds = aal.pool_learner(texts[:-TEST], sorted(set(labels)), ["features=lsa"], labels=known), []
    query = learner.ask()
    for _ in range(ANSWERS):
        start = time.perf_counter()
        learner.tell(query, labels[query.item], 3.0)
        query = learner.ask()
        seconds.append(time.perf_counter() - start)
    accuracy = np.mean(np.array(learner.predict(texts[-TEST:])) == labels[-TEST:])
    return {"seconds": float(np.mean(seconds)), "accuracy": float(accuracy), "classes": len(learner.classes)}
