"""The loop that every simulation runs: ask, answer, pay, tell."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from aal.experiment.metrics import score
from aal.experiment.session import Session, TrialData
from aal.oracles.base import Oracle
from aal.records import Answer, Array, Query

Row = dict[str, Any]


@dataclass
class Trial:
    """What one repetition of a run records.

    Args:
        number: Its place among the run's trials, from 0.
        curve: The scores at each checkpoint.
        queries: Each question and its answer.
        diagnostics: What the strategy reports after each answer, such as β.
        baselines: The scores to compare with, such as that of always naming the commonest class.
        computing: The seconds that the learner took to ask and to be told.
        outcome: What is measured only at the end.
    """

    number: int
    curve: list[Row] = field(default_factory=list)
    queries: list[Row] = field(default_factory=list)
    diagnostics: list[Row] = field(default_factory=list)
    baselines: Row = field(default_factory=dict)
    computing: float = 0.0
    outcome: Row = field(default_factory=dict)


def simulate(
    trial: Trial,
    session: Session,
    data: TrialData,
    oracle: Oracle,
    charge: Callable[[Query], float],
    budget: float,
    checkpoints: Array,
    advance: Callable[[float], object],
) -> None:
    """Fill in the trial. It is scored on reaching each checkpoint, which is an amount spent, and at its end."""
    spent, labels, passed = 0.0, 0, 0
    found = data.memberships(data.train_targets[data.seeds]).any(axis=0)

    def measure() -> None:
        counts = {"spent": round(spent, 6), "queries": len(trial.queries), "labels": labels}
        scores = score(session.predictions()) | session.goal_scores()
        trial.curve.append({**counts, **scores, "classes_found": int(found.sum())})

    def timed(step: Callable[..., Any], *arguments: Any) -> Any:
        start, result = time.perf_counter(), step(*arguments)
        trial.computing += time.perf_counter() - start
        return result

    while spent < budget and (query := timed(session.ask)) is not None:
        if (reached := int(np.searchsorted(checkpoints, spent, side="right"))) > passed:
            passed = reached
            measure()
        target = oracle.answer(query, int(data.train_targets[query.item]))
        label = None if target is None else data.label(target)
        price = charge(query)
        timed(session.tell, query, Answer(label, price))
        spent += price
        if target is not None:
            labels += 1
            found |= data.memberships(np.array([target]))[0]
        step = len(trial.queries)
        item = int(data.positions[query.item])
        trial.queries.append(
            {
                "step": step,
                "item": item,
                "size": query.size,
                "answer": json.dumps(label, ensure_ascii=False) if isinstance(label, list) else label,
                "seconds": round(price, 6),
                "view": query.view,
            }
        )
        if numbers := session.diagnostics():
            trial.diagnostics.append({"step": step, "spent": round(spent, 6), **numbers})
        advance(price)
    trial.baselines = session.finish()
    measure()
    trial.outcome = session.outcome()
