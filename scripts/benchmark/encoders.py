"""Small encoders under the same student, on the suite's tasks that are not set aside. Answers are true, and random."""

import time

import numpy as np
from sklearn.metrics import f1_score
from tasks import task

from aal.storage.cache import uncached

TASKS, LABELS, DRAWS = ("stance", "suite/emotions", "banking77", "agnews", "imdb"), (30, 200), 3


def encoder(name: str, *overrides: str) -> dict:
    """Return the mean macro F1 at each number of labels, and the short messages that it encodes in a second."""
    found = {}
    for data in TASKS:
        size = 400 if data == "imdb" else 1_000
        job, scores = task(data, size, size, "features=pretrained", f"features.name={name}", *overrides), []
        for seed in range(DRAWS):
            estimator = job.assembler.estimator_on(job.pool)
            learner, order = job.learner(seed), np.random.default_rng(seed).permutation(size).tolist()
            for count in LABELS:
                for item in order[:count]:
                    learner.teach(item, job.labels[item])
                predictor = estimator.predictor(estimator.labels_for(learner.log.labels))
                scores.append(f1_score(job.test_labels, predictor.predict(job.test), average="macro"))
        found[data] = np.reshape(scores, (DRAWS, -1)).mean(axis=0).round(3).tolist()
        if data == "banking77":
            start = time.process_time()
            with uncached():
                job.pool.encoding.encoder().transform([f"{text} ." for text in job.test[:300]])
            found["a_second"] = round(300 / (time.process_time() - start))
    return found
