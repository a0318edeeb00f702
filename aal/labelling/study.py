"""The user study of "Anytime Active Learning": time a person on snippets of each size."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aal.errors import AalError
from aal.features.views import First, snippet
from aal.features.words import count_words
from aal.files import write_text
from aal.labelling.workspace import Documents, Workspace
from aal.records import Query

log = logging.getLogger(__name__)

ORIGIN = "# Measured by aal study.\n"
BREAK = 5  # An answer that takes this many times the median for its size was interrupted.

Plan = list[tuple[int, int | None]]
"""Items, each with the size to show, or None for the whole of it."""


def make_plan(documents: Documents, sizes: Sequence[int], per_class: int, seed: int) -> Plan:
    """Each document is shown once. All come from those longer than the largest size, so that sizes are comparable."""
    firsts = {str(text): item for item, text in reversed(list(enumerate(documents.items))) if documents.labels[item]}
    words = {item: count_words(text) for text, item in firsts.items()}
    classes = sorted({str(documents.labels[item]) for item in words})
    sizes = sorted(sizes)
    while sizes:
        long_enough = sorted(item for item, count in words.items() if count > sizes[-1])
        if len(long_enough) >= max(1, min(per_class * len(classes) * (len(sizes) + 1), len(words) / 4)):
            break
        log.info("Too few documents have more than %d words, so that size is left out.", sizes.pop())
    if not sizes:
        raise AalError("Too few labelled documents are long enough to cut. Give smaller sizes, such as --sizes 3,6.")
    rng, shown = np.random.default_rng(seed), [*sizes, None]
    plan: Plan = []
    for name in classes:
        items = rng.permutation([item for item in long_enough if documents.labels[item] == name])[
            : per_class * len(shown)
        ]
        if len(items) < per_class * len(shown):
            log.info(
                "%r has only %d long enough documents, of the %d wanted.", name, len(items), per_class * len(shown)
            )
        plan += [(int(item), shown[place % len(shown)]) for place, item in enumerate(items)]
    return [plan[place] for place in rng.permutation(len(plan))]


@dataclass(frozen=True)
class Row:
    size: int | None
    questions: int
    seconds: float
    cant_tell: float
    wrong: float | None
    """The share of the labels given that differ from the file's."""


class Study:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.book = workspace, workspace.book
        self.plan: Plan = self.book.settings["plan"]

    def choose(self) -> tuple[Query, str] | None:
        used = {question.query.item for question in [*self.book.answered.values(), *self.book.open_questions()]}
        for item, size in self.plan:
            if item not in used:
                return snippet(item, str(self.workspace.documents.items[item]), First(), size), "study"
        return None

    def changed(self) -> None:
        if len(self.book.answered) == len(self.plan):
            self._report()

    def close(self) -> None:
        self._report()

    def rows(self) -> list[Row]:
        planned, truth, rows = dict(self.plan), self.workspace.documents.labels, []
        for size in sorted(set(planned.values()), key=lambda size: size or np.inf):
            questions = [question for question in self.book.answered.values() if planned[question.query.item] == size]
            times = np.array([q.seconds for q in questions if q.seconds])
            wrong = [q.label != truth[q.query.item] for q in questions if q.label is not None]
            if len(times):
                seconds = float(times[times <= BREAK * np.median(times)].mean())
                cant_tell = 1 - len(wrong) / len(questions)
                rows.append(Row(size, len(questions), seconds, cant_tell, float(np.mean(wrong)) if wrong else None))
        return rows

    def _report(self) -> None:
        rows = self.rows()
        if not (cut := [row for row in rows if row.size is not None]):
            return
        lines = [f"{'Words':>6} {'Questions':>10} {'Seconds':>8} {'Can’t tell':>11} {'Wrong':>6}"]
        for row in rows:
            wrong = "-" if row.wrong is None else f"{row.wrong:.0%}"
            lines.append(
                f"{row.size or 'whole':>6} {row.questions:>10} {row.seconds:>8.1f} {row.cant_tell:>11.0%} {wrong:>6}"
            )
        log.info("\nAfter %d of %d questions:\n%s", len(self.book.answered), len(self.plan), "\n".join(lines))
        folder = self.workspace.folder / "conf"
        seconds = _mapping({row.size: max(row.seconds, 0.001) for row in cut})
        rates = _mapping({row.size: row.cant_tell for row in cut})
        try:
            write_text(
                folder / "cost/measured.yaml", f"{ORIGIN}_target_: aal.costs.fixed.TableCost\nseconds: {seconds}\n"
            )
            write_text(folder / "oracle/measured.yaml", f"{ORIGIN}defaults: [calibrated, _self_]\nrates: {rates}\n")
        except AalError as error:  # The answer that led here is stored, and must be acknowledged.
            log.error("%s", error)
            return
        log.info("To simulate this annotator, add: --config-dir %s cost=measured oracle=measured", folder)


def _mapping(values: dict) -> str:
    return json.dumps({size: round(value, 3) for size, value in values.items()}).replace('"', "")
