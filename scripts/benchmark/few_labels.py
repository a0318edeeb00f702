"""Accuracy and processor seconds at equal labels, with one encoder. Every answer is true, and nothing is cached.

The seconds cover all that a contender does, from loading its model to predicting the test items.
"""

import os
import tempfile
import time

import numpy as np

from aal.config.build import Builder
from aal.config.compose import compose
from aal.experiment.trials import Trials

ENCODER, PROMPT = "intfloat/e5-small-v2", "query: "
LABELS, BATCH = {"banking77": 100, "agnews": 40}, 10
POOL, TEST = 2_000, 500
SETFIT_PAIRS = 5  # For each label and each sign. Its paper takes 20, at four times the seconds.


def compared(contender: str, dataset: str) -> dict:
    build = Builder(compose([f"dataset={dataset}"]))
    data = Trials(build("dataset").load(), build("split"), 0, "none", POOL, TEST).draw(0)
    import sentence_transformers  # noqa: F401  Nobody is charged for the import that all share.

    with tempfile.TemporaryDirectory() as folder:
        os.environ["AAL_CACHE"] = folder
        start = time.process_time()
        predicted = globals()[contender](data, LABELS[dataset], folder)
        seconds = time.process_time() - start
    return {"labels": LABELS[dataset], "accuracy": float(np.mean(predicted == data.test_targets)), "cpu_s": seconds}


def aal_words(data, labels: int, folder: str, features: str = "lsa") -> np.ndarray:
    import aal

    learner = aal.pool_learner(data.train, data.classes, [f"features={features}"], seed=0)
    for _ in range(labels):
        query = learner.ask()
        learner.tell(query, data.classes[data.train_targets[query.item]], seconds=1)
    return learner.predict_proba(data.test).argmax(axis=1)


def aal_pretrained(data, labels: int, folder: str) -> np.ndarray:
    return aal_words(data, labels, folder, "pretrained")


def setfit(data, labels: int, folder: str) -> np.ndarray:
    """Fine-tuned on random labels, since it does not choose them."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    chosen = data.order[:labels]
    examples = Dataset.from_dict(
        {"text": [PROMPT + data.train[n] for n in chosen], "label": data.train_targets[chosen]}
    )
    # With the default C its head barely learns, since this encoder's vectors lie so close together.
    model = SetFitModel.from_pretrained(ENCODER, head_params={"C": 1_000, "max_iter": 1_000})
    arguments = TrainingArguments(folder, num_iterations=SETFIT_PAIRS, save_strategy="no", report_to="none")
    Trainer(model, arguments, train_dataset=examples).train()
    return np.asarray(model.predict([PROMPT + text for text in data.test]))


def small_text(data, labels: int, folder: str) -> np.ndarray:
    """Its breaking-ties loop, with logistic regression on standardised vectors of the whole pool."""
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler
    from small_text import BreakingTies, PoolBasedActiveLearner, SklearnClassifierFactory, SklearnDataset

    encoder, classes = SentenceTransformer(ENCODER), np.arange(len(data.classes))
    train, test = (encoder.encode(texts, prompt=PROMPT) for texts in (data.train, data.test))
    scale = StandardScaler().fit(train).transform
    pool = SklearnDataset(scale(train), data.train_targets, target_labels=classes)
    learner = PoolBasedActiveLearner(SklearnClassifierFactory(LogisticRegression(), len(classes)), BreakingTies(), pool)
    learner.initialize_data(data.order[:BATCH], data.train_targets[data.order[:BATCH]])
    for _ in range(labels // BATCH - 1):
        learner.update(data.train_targets[learner.query(num_samples=BATCH)])
    # Its own predict numbers only the classes that have labels.
    return learner.classifier.model.predict(scale(test))
