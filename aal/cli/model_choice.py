"""What an export says of its model, and of the other kind that it could have saved."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from tabulate import tabulate

from aal.annotations.event_log import EventLog
from aal.app.export import Trained
from aal.errors import AalError
from aal.goals.quality import checks_of
from aal.learners.clone import Clone
from aal.learners.deployment import has_encoder, lightened
from aal.learners.predictor import Predictor
from aal.learners.saving import as_bytes
from aal.records import Items, take
from aal.storage.cache import uncached
from aal.storage.saved_model import is_onnx

FEWEST, EVERY = 20, 5
ENOUGH_SECONDS = 0.3
CHECKS = "The scores are on your {} random checks, by models that were fitted without them."
HARD = (
    "The scores are on {} of your labels, by models that were fitted without them. Questions are chosen to be hard, so "
    "expect more on new rows."
)


def choices(trained: Trained, saved: Predictor, log: EventLog, path: Path, is_light: bool) -> str:
    kinds = [False, True] if has_encoder(trained.predictor) else [is_light]
    (scores, about), rows = _scores(trained, log, kinds), []
    for light in kinds:
        model = saved if light == is_light else trained.deployed(light)
        try:
            content = path.read_bytes() if light == is_light else as_bytes(model, path, trained.examples(path))
        except AalError:  # It has no such form.
            continue
        row = {
            "Model": ("--light" if light else "Full") + " (saved)" * (light == is_light),
            "Size": f"{len(content) / 1e6:.1f} MB",
        }
        if model.kind != "photo":  # Their vectors would come from the cache.
            row["Rows a second here"] = f"{_rows_a_second(_runner(model, path, content), model, log.items.values):,.0f}"
        rows.append(row | ({"Micro F1" if log.task.multi_label else "Accuracy": scores[light]} if scores else {}))
    return "\n".join([tabulate(rows, headers="keys", disable_numparse=True), about])


def _scores(trained: Trained, log: EventLog, kinds: list[bool]) -> tuple[dict[bool, str], str]:
    pool, labels = trained.estimator.pool, trained.estimator.labels
    assert labels is not None
    given = [item for item in labels.targets if item in log.labels.targets]
    chances = {item: chance for item, chance in log.labels.checks.items() if item in labels.targets}
    chances, about = (chances, CHECKS) if len(chances) >= FEWEST else (dict.fromkeys(given[::EVERY], 1.0), HARD)
    if len(chances) < FEWEST:
        return {}, f"With {FEWEST * EVERY} labels, it also says how good the model is."
    items, clone = np.array(list(chances)), Clone(trained.estimator, labels)
    full, rest = (
        clone.never_having_seen(items),
        {it: target for it, target in labels.targets.items() if it not in chances},
    )
    scores = {}
    for light in kinds:
        model = lightened(full, pool, replace(labels, targets=rest), items) if light else full
        predicted = model.decisions(model.from_features(pool.under(model.features, items)))
        share = checks_of(log.labels.truth(items), predicted, 1 / np.array(list(chances.values()))).accuracy()
        scores[light] = "" if share is None else f"{share.value:.2f} ({share.low:.2f} to {share.high:.2f})"
    is_tuned = has_encoder(full) and trained.predictor.features is not full.features
    return scores, about.format(len(items)) + " They are those of the frozen encoder." * is_tuned


def _runner(model: Predictor, path: Path, content: bytes) -> Callable[[Items], object]:
    if not is_onnx(path):
        return model.predict_proba
    from aal.portable.file import runner

    return runner(content, model)


def _rows_a_second(predict: Callable[[Items], object], model: Predictor, items: Items) -> float:
    """Time ever larger batches until one takes long enough to judge by."""
    count = 16
    while True:
        batch = take(items, np.arange(0, len(items), max(1, len(items) // count))[:count])
        if model.kind == "text":  # A word in front keeps the encoder's cache from answering.
            batch = [f"{time.time_ns() % 10_000} {text}" for text in batch]
        start = time.perf_counter()
        with uncached():
            predict(batch)
        if (seconds := time.perf_counter() - start) > ENOUGH_SECONDS or count >= len(items):
            return len(batch) / seconds
        count *= 4
