"""Who has done what, and how far they agree."""

from __future__ import annotations

from collections import defaultdict
from statistics import median
from typing import Any

import numpy as np

from aal.annotations.said import Annotation, Question
from aal.annotations.votes import FEWEST_COMPARED
from aal.goals.quality import Checks
from aal.records import UNLABELLED
from aal.storage.workspace import Workspace


def people(workspace: Workspace, suggestions_accuracy: float | None) -> dict[str, Any]:
    votes, by_person = workspace.log.labels.votes, defaultdict(list)
    for annotation in workspace.log.said.in_force():
        if annotation.kind != "file":
            by_person[annotation.annotator].append(annotation)
    guessers, known = workspace.log.labels.guessers, votes.reliabilities()
    rows = [
        {
            "name": name,
            **_work(said),
            "compared": votes.merged.annotators[name].votes if name in votes.merged.annotators else 0,
            "accuracy": known[name].accuracy if name in known else None,
            "is_guessing": name in guessers,
        }
        for name, said in by_person.items()
    ]
    return {
        "people": sorted(rows, key=lambda row: -row["answers"]),
        "alpha": votes.agreement(),
        "shared": len(votes.merged.labels),
        "disputed": len(votes.disputed),
        "overlap": workspace.settings["overlap"],
        "model": _model(workspace, suggestions_accuracy),
    }


def _work(said: list[Annotation]) -> dict[str, Any]:
    answers = [annotation for annotation in said if isinstance(annotation, Question)]
    times = [answer.seconds for answer in answers if answer.seconds]
    return {
        "answers": len(answers),
        "cant_tell": sum(answer.label is None for answer in answers),
        "labelled": len(said) - len(answers),
        "seconds": median(times) if times else None,
    }


def _model(workspace: Workspace, accuracy: float | None) -> dict[str, Any] | None:
    labels = workspace.log.labels
    if labels.suggested is None:
        return None
    suggested, given, suggestions = labels.suggested.targets, labels.target_of, workspace.log.scheme.suggestions
    both = (suggested != UNLABELLED) & (given != UNLABELLED)
    checks = Checks(given[both], suggested[both], np.ones(both.sum()))
    by_class = ((name, checks.precision(at), checks.recall(at)) for at, name in enumerate(workspace.log.classes))
    return {
        "name": workspace.settings["suggest"],
        "language_models": sorted({reply.model for reply in suggestions.replies.values()}),
        "labels": labels.suggested.count,
        "compared": int(both.sum()),
        "agreed": int((suggested == given)[both].sum()),
        "accuracy": accuracy if both.sum() >= FEWEST_COMPARED else None,
        "classes": [
            {"name": name, "precision": precision and precision._asdict(), "recall": recall and recall._asdict()}
            for name, precision, recall in by_class
        ],
    }
