"""A workspace of papers: which records are one paper, why some are excluded, and the counts of a PRISMA diagram."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from aal.annotations.event_log import EventLog
from aal.annotations.events import Paired
from aal.errors import AalError
from aal.goals.find import Find
from aal.io import decisions
from aal.io.duplicates import find_duplicates
from aal.io.names import BY_PEOPLE, REASON
from aal.io.papers import Paper, Papers, papers_in
from aal.io.table import Table, as_text, counted, plain
from aal.learners.goal import Goal
from aal.records import UNLABELLED, Array, Label


class Screening:
    """It holds for one table, so it is made afresh once rows are added."""

    def __init__(self, papers: Papers, log: EventLog, goal: Goal | None) -> None:
        self.papers, self.table, self.log, self.goal = papers, papers.table, log, goal
        self._reason_columns = [at for at, name in enumerate(self.table.columns) if plain(name) in decisions.NOTES]

    @classmethod
    def of(cls, table: Table, log: EventLog, goal: Goal | None) -> Screening | None:
        papers = papers_in(table, log.items.columns) if log.items.kind == "text" else None
        return None if papers is None else cls(papers, log, goal)

    @property
    def sides(self) -> tuple[Label, Label] | None:
        """The classes that include and exclude a paper."""
        sought = self.goal.sought_in(self.log) if isinstance(self.goal, Find) else None
        found = decisions.sides(self.log.classes) or decisions.sides(self.log.classes, sought)
        return found if found and not self.log.task.multi_label and found[1] in self.log.classes else None

    def fullest(self, item: int) -> Paper:
        rows = np.flatnonzero(self.log.items.original == self.log.items.original[item])
        own = sorted(map(self.papers.__getitem__, rows[:20].tolist()), key=lambda it: it.fullness, reverse=True)
        return Paper(*(next(filter(None, values), "") for values in zip(*own, strict=True)))

    def leaders(self) -> Array:
        """Return for each row the one that stands for its paper, which is the fullest."""
        original, best = self.log.items.original, dict[int, Any]()
        is_repeated = (np.bincount(original)[original] > 1) & self.log.items.askable[original]
        for row in np.flatnonzero(is_repeated).tolist():
            best[original[row]] = max(best.get(original[row], ()), (self.papers[row].fullness, -row))
        return np.array([-best[item][1] if item in best else row for row, item in enumerate(original.tolist())])

    @cached_property
    def candidates(self) -> list[tuple[int, int]]:
        """Sure ones are among them, since a workspace's earlier rows are never merged unasked."""
        found, original = find_duplicates(self.papers), self.log.items.unmerged.original
        rows = [*found.doubtful, *(pair for group in found.groups for pair in pairwise(group))]
        pairs = {tuple(sorted(original[list(pair)].tolist())): None for pair in rows}
        return [(one, other) for one, other in pairs if one != other and self.log.items.words[[one, other]].all()]

    def open_pairs(self) -> list[tuple[int, int]]:
        decided = {key for key, said in self.log.pairs.items() if said.same is not None}
        original = self.log.items.original
        return [it for it in self.candidates if frozenset(it) not in decided and original[it[0]] != original[it[1]]]

    def paired(self, one: int, other: int, same: bool | None) -> Paired:
        """The record that has been answered stands for both, and otherwise the fuller one."""
        if (min(one, other), max(one, other)) not in self.candidates:
            raise AalError("Those two records are not among the possible duplicates.")
        labels, original = self.log.labels, self.log.items.original
        if same and len({labels.label_of(one), labels.label_of(other)} - {None}) > 1:
            raise AalError("These two have different labels. Give them the same one first.")
        ranked = sorted([one, other], key=lambda it: (original[it] in labels.said, self.log.items.words[it]))
        return Paired(ranked[0], ranked[1], same)

    def reasons(self) -> dict[int, str]:
        """Return those of the excluded papers, by item."""
        if not self.sides:
            return {}
        original, own = self.log.items.original.tolist(), self.table.has(REASON) and self.table.find(REASON)
        filed = (
            (own is not False and as_text(row[own])) or decisions.reason_in([row[at] for at in self._reason_columns])
            for row in (self.table.rows if own is not False or self._reason_columns else ())
        )
        said = [*((row, it) for row, it in enumerate(filed) if it), *self.log.notes.reasons.items()]
        found = {original[row]: reason for row, reason in said}
        return {item: it for item, it in found.items() if it and self.log.labels.label_of(item) == self.sides[1]}

    def columns(self, given: dict[str, list]) -> dict[str, list]:
        """Return what an export adds to these. ASReview and Rayyan get people's decisions, and never a model's."""
        reasons = self.reasons()
        columns: dict[str, list] = {
            "aal_duplicate_of": [None if it == row else it for row, it in enumerate(self.leaders().tolist())],
            REASON: list(map(reasons.get, self.log.items.original.tolist())),
        }
        columns = {name: cells for name, cells in columns.items() if set(cells) != {None} or self.table.has(name)}
        if self.sides:
            numbers, pairs = (
                {self.sides[0]: 1, self.sides[1]: 0},
                zip(given["aal_label"], given["aal_source"], strict=True),
            )
            columns["asreview_label"] = [numbers.get(it) if source in BY_PEOPLE else None for it, source in pairs]
            if self.table.has("included") and self._was_read("included"):  # ASReview reads that one first.
                columns["included"] = columns["asreview_label"]
        return columns

    def report(self) -> tuple[dict[str, int], list[str]] | None:
        """Return the counts for a PRISMA diagram, and what to say beside them."""
        if not self.sides:
            return None
        items, labels, (include, exclude) = self.log.items, self.log.labels, self.sides
        sources = Counter(paper.file or self.table.name for paper in self.papers)
        of_class = Counter(map(labels.label_of, labels.targets))
        unread, undecided = map(len, labels.unlabelled())
        empty, screened = (
            int((~items.askable[items.original]).sum()),
            int((items.askable & (labels.target_of != UNLABELLED)).sum()),
        )
        counts = {"Records": len(items)} | {f"From {name}": count for name, count in sources.items()}
        counts |= {"Empty": empty, "Duplicates": len(items) - empty - int(items.askable.sum())}
        counts |= {"Not read": unread, "Screened": screened + undecided, "Included": of_class[include]}
        counts |= {"Excluded": of_class[exclude]}
        counts |= {f"Excluded for “{it}”": count for it, count in Counter(self.reasons().values()).most_common()}
        counts |= {f"Labelled “{it}”": count for it, count in of_class.items() if it not in self.sides}
        pairs = len(self.open_pairs())
        lines = [f"The counts may change: Review has {counted(pairs, 'pair')} of possible duplicates."] * bool(pairs)
        if isinstance(self.goal, Find):
            standing = self.goal.standing(self.log)
            lines += [standing.message, *standing.warnings, *[f"Method: {self.goal.method(self.log)}"] * standing.done]
        return counts | {"Undecided": undecided}, lines

    def _was_read(self, name: str) -> bool:
        """Whether a column's decisions all became labels, so that to write it anew loses nothing."""
        filed = {said.item for said in self.log.said if said.kind == "file"}
        return all(
            row in filed for row, text in enumerate(self.table.texts(self.table.find(name))) if text in ("0", "1")
        )
