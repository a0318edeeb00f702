"""How far the labelling has come, for the page and for TensorBoard."""

from __future__ import annotations

from collections import Counter
from itertools import islice
from statistics import median
from typing import Any

from aal.learners.goal import Standing
from aal.records import WHOLE
from aal.storage.workspace import Workspace

RECENT = 20
SIZE_BANDS = (15, 35, 70)


def summary(workspace: Workspace, standing: Standing | None) -> dict[str, Any]:
    """It goes by running counts, so it costs no more as answers add up. A study has no standing."""
    log, source, settings = workspace.log, workspace.source, workspace.settings
    labels, sizes = log.labels, Counter[int]()
    counts = labels.counts()
    if workspace.is_study:  # There the file's labels are the answer key.
        given = Counter(question.label for question in log.answered.values())
        counts = [given[name] for name in log.classes]
    times = [question.seconds for question in islice(reversed(log.answered.values()), RECENT) if question.seconds]
    for size, count in labels.shown.items():
        sizes[len(SIZE_BANDS) + 1 if size is None else _band(size)] += count
    names = [*(f"up to {size} words" for size in SIZE_BANDS), f"over {SIZE_BANDS[-1]} words", WHOLE]
    budget, for_a_model = settings["budget"], standing if standing and standing.goal == "model" else None
    return {
        "items": len(source.labels),
        "unlabelled": labels.unlabelled_rows(),
        "answers": len(log.answered),
        "cant_tell": labels.cant_tell,
        "labels": list(zip(log.classes, counts, strict=True)),
        "sizes": [[names[band], sizes[band]] for band in sorted(sizes)],
        "seconds": log.seconds,
        "budget": budget,
        "seconds_left": None if budget is None else max(0.0, budget - log.seconds),
        "seconds_per_answer": median(times) if times else None,
        "check_share": settings["check_share"],
        "goal": standing and vars(standing),
        "curve": [{**point, "accuracy": point["value"]} for point in for_a_model.figures["curve"]]
        if for_a_model
        else [],
        "plateau": for_a_model.message if for_a_model and for_a_model.done else None,
    }


def scalars(facts: dict[str, Any]) -> dict[str, float]:
    values = {f"labels/{name}": count for name, count in facts["labels"]}
    values |= {f"sizes/{name}": count / facts["answers"] for name, count in facts["sizes"]}
    values |= {f"estimate/{key}": point[key] for point in facts["curve"][-1:] for key in ("accuracy", "low", "high")}
    values["estimate/stopped_helping"] = float(facts["plateau"] is not None)
    figures = facts["goal"]["figures"].items()
    values |= {f"goal/{name}": float(value) for name, value in figures if isinstance(value, int | float)}
    values["answers/cant_tell_rate"] = facts["cant_tell"] / max(1, facts["answers"])
    if facts["seconds_per_answer"] is not None:
        values["answers/seconds"] = facts["seconds_per_answer"]
    return values


def _band(size: int) -> int:
    return sum(size > limit for limit in SIZE_BANDS)
