"""The user study of "Anytime Active Learning": time a person on snippets of each size."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from aal.annotations.events import Answered, Asked, Changed, Event, HandedOver
from aal.errors import AalError
from aal.features.views import First
from aal.io.extract import FileItems
from aal.learners.interview import Interview
from aal.learners.team import Team
from aal.records import WHOLE
from aal.storage.workspace import Workspace
from aal.utils.files import write_text

log = logging.getLogger(__name__)

ORIGIN = "# Measured by aal study.\n"
PAPERS_SIZES = (10, 25, 50, 75, 100)
BREAK = 5  # An answer that takes this many times the median for its size was interrupted.
GONE_SECONDS = 150  # An open page is heard from at least once a minute.

Plan = list[tuple[int, int | None]]
"""Items, each with the size to show, or None for the whole of it."""


def make_plan(source: FileItems, sizes: Sequence[int], per_class: int, seed: int) -> Plan:
    """Each document is shown once. All come from those longer than the largest size, so that sizes are comparable."""
    items, labels = source.items, source.labels
    firsts = {items.original[item]: item for item in reversed(range(len(items))) if labels[item]}
    words = {item: items.words[item] for item in firsts.values()}
    classes = sorted({str(labels[item]) for item in words})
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
        wanted = per_class * len(shown)
        drawn = rng.permutation([item for item in long_enough if labels[item] == name])[:wanted]
        if len(drawn) < wanted:
            log.info("%r has only %d long enough documents, of the %d wanted.", name, len(drawn), wanted)
        plan += [(int(item), shown[place % len(shown)]) for place, item in enumerate(drawn)]
    return [plan[place] for place in rng.permutation(len(plan))]


@dataclass(frozen=True)
class Row:
    size: int | None
    questions: int
    seconds: float
    cant_tell: float
    wrong: float | None
    """The share of the labels given that differ from the file's."""


class Study(Interview):
    def __init__(self, workspace: Workspace, team: Team) -> None:
        super().__init__(workspace.log)
        self.workspace, self.team = workspace, team
        self.plan: Plan = workspace.settings["plan"]
        self._report()

    def record(self, event: Event, annotator: str = "") -> None:
        super().record(event, annotator)
        if isinstance(event, Answered | Changed) and len(self.log.answered) == len(self.plan):
            self._report()

    def close(self) -> None:
        self._report()

    def rows(self) -> list[Row]:
        planned, truth, rows = dict(self.plan), self.workspace.source.labels, []
        for size in sorted(set(planned.values()), key=lambda size: size or np.inf):
            questions = [question for question in self.log.answered.values() if planned[question.query.item] == size]
            times = np.array([q.seconds for q in questions if q.seconds])
            wrong = [q.label != truth[q.query.item] for q in questions if q.label is not None]
            if len(times):
                seconds = float(times[times <= BREAK * np.median(times)].mean())
                cant_tell = 1 - len(wrong) / len(questions)
                rows.append(Row(size, len(questions), seconds, cant_tell, float(np.mean(wrong)) if wrong else None))
        return rows

    def _next(self, wanted: int, annotator: str) -> Asked | None:
        used = {question.query.item for question in [*self.log.answered.values(), *self.log.open.values()]}
        for item, size in self.plan:
            if item not in used:
                return Asked(self.log.items.query(item, First(), size), "study")
        for left_by in {question.annotator for question in self.log.open.values()} - {annotator}:
            if self.team.away(left_by) > GONE_SECONDS:
                self.record(HandedOver(annotator, with_answers=False), left_by)
        return None

    def _report(self) -> None:
        rows = self.rows()
        if not rows:
            return
        lines = [f"{'Words':>6} {'Questions':>10} {'Seconds':>8} {'Can’t tell':>11} {'Wrong':>6}"]
        for row in rows:
            wrong = "-" if row.wrong is None else f"{row.wrong:.0%}"
            lines.append(
                f"{row.size or 'whole':>6} {row.questions:>10} {row.seconds:>8.1f} {row.cant_tell:>11.0%} {wrong:>6}"
            )
        log.info("\nAfter %d of %d questions:\n%s", len(self.log.answered), len(self.plan), "\n".join(lines))
        if any(row.size for row in rows):
            self._write_settings(rows)

    def _write_settings(self, rows: list[Row]) -> None:
        folder, cut = self.workspace.folder / "conf", [row for row in rows if row.size]
        mistakes = _mapping({row.size or WHOLE: row.wrong for row in rows if row.wrong is not None})
        seconds = _mapping({row.size: max(row.seconds, 0.001) for row in cut})
        # Hydra merges these into the paper's rates, so a size of the paper's that was not measured must be taken out.
        rates = _mapping(dict.fromkeys(PAPERS_SIZES) | {row.size: row.cant_tell for row in cut})
        try:
            write_text(folder / "cost/measured.yaml", f"{ORIGIN}defaults: [timings, _self_]\nseconds: {seconds}\n")
            oracle = f"{ORIGIN}defaults: [calibrated, _self_]\nrates: {rates}\nmistakes: {mistakes}\n"
            write_text(folder / "oracle/measured.yaml", oracle)
        except AalError as error:  # The answer that led here is stored, and must be acknowledged.
            log.error("%s", error)
            return
        log.info("To simulate this annotator, add: --config-dir %s cost=measured oracle=measured", folder)


def _mapping(values: dict) -> str:
    return json.dumps({size: value and round(value, 3) for size, value in values.items()}).replace('"', "")
