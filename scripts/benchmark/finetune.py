"""Macro F1 from 1,000 random true labels, with a frozen encoder, a fine-tuned one, and SetFit on the same encoder.

The seconds are the processor's, from the labels to the test items' predictions, once the frozen vectors are cached.
"""

import tempfile
import time

import numpy as np
from sklearn.metrics import f1_score
from tasks import task

LABELS, POOL, TEST = 1_000, 1_200, 1_000
ENCODER, PROMPT = "intfloat/e5-small-v2", "query: "
SETFIT_STEPS = 250  # Of 16 pairs. Its paper's 20 pairs of each sign for each label would be 2,500.


def timed(predict, truth) -> list[float]:
    start, predicted = time.process_time(), predict()
    return [round(f1_score(truth, predicted, average="macro"), 3), round(time.process_time() - start)]


def aal(dataset: str, *overrides: str) -> dict:
    job = task(dataset, POOL, TEST, "features=pretrained", *overrides)
    learner, found = job.learner(0), {}
    for item in range(LABELS):
        learner.teach(item, job.labels[item])
    job.pool.encoding.encoder().transform([*job.pool.items, *job.test])
    for name, tunes in (("frozen", False), ("finetuned", True)):
        estimator = job.assembler.estimator_on(job.pool, tunes)
        labels = estimator.labels_for(learner.log.labels)
        found[name] = timed(lambda it=estimator, labels=labels: it.predictor(labels).predict(job.test), job.test_labels)
    is_kept = estimator.predictor(labels).features.encoder is not job.pool.encoding.encoder()
    return found | {"kept": is_kept}


def setfit(dataset: str, *overrides: str) -> dict:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments
    from torch import autocast, bfloat16

    job = task(dataset, POOL, TEST)
    classes, targets = np.unique(job.labels[:LABELS], return_inverse=True)
    examples = Dataset.from_dict({"text": [PROMPT + text for text in job.pool.items[:LABELS]], "label": targets})
    # With the default C its head barely learns, since this encoder's vectors lie so close together.
    model = SetFitModel.from_pretrained(ENCODER, head_params={"C": 1_000, "max_iter": 1_000})
    if "device.precision=bf16-mixed" in overrides:
        model.model_body[0].forward = autocast("cpu", bfloat16)(model.model_body[0].forward)

    def predict() -> np.ndarray:
        with tempfile.TemporaryDirectory() as folder:
            options = {"num_iterations": 20, "max_steps": SETFIT_STEPS, "save_strategy": "no", "report_to": "none"}
            Trainer(model, TrainingArguments(folder, **options), train_dataset=examples).train()
        return classes[np.asarray(model.predict([PROMPT + text for text in job.test]))]

    return {"setfit": timed(predict, job.test_labels)}
