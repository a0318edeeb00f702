"""What the question screen shows a person."""

from __future__ import annotations

from collections import Counter
from typing import Any

from aal.annotations.said import Question
from aal.app.screening import Screening
from aal.io.table import as_text
from aal.items.words import GAP
from aal.learners.pool import PoolLearner
from aal.records import WHOLE, Label, Query, Tags
from aal.storage.workspace import Workspace

MANY_CLASSES, SUGGESTIONS, REASONS = 10, 5, 12


class Cards:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.log = workspace, workspace.log
        self.seen: dict[int, int] = {}
        """By open question, the last entry when it was last shown."""
        self._likeliest: dict[int, list[Label]] = {}
        """By open question, since a key must not change its meaning under a finger."""

    def card_of(self, annotator: str, learner: PoolLearner | None) -> dict[str, Any]:
        log, items = self.log, self.log.items
        last, waiting = log.last_answer_of(annotator), log.open_for(annotator)
        card = {"query": None, "text": None, "classes": list(log.classes), "last_answer": last and last.id}
        card |= {"class_numbers": [log.scheme.numbers[it] for it in log.classes], "seen": self.workspace.last_entry}
        if not waiting:
            elsewhere = sum(log.labels.is_untouched(q.item) or q.purpose == "study" for q in log.open.values())
            return card | {"unlabelled": log.labels.unlabelled_rows(), "open_elsewhere": elsewhere}
        question = waiting[0]
        self.seen = {number: it for number, it in self.seen.items() if number in log.open}
        self.seen[question.id] = self.workspace.last_entry
        ticks = question.undone.present if isinstance(question.undone, Tags) else ()
        query, text = question.query, shown_text(self.workspace, question.query)
        whole = shown_text(self.workspace, items.query(query.item))
        return card | {
            "query": question.id,
            "text": text,
            "item": query.item,
            "view": query.view,
            "size": query.size,
            "cut_before": not whole.lstrip().startswith(text.partition(GAP)[0].lstrip()),
            "cut_after": not whole.rstrip().endswith(text.rpartition(GAP)[2].rstrip()),
            "has_more": can_grow(question),
            "row": self.workspace.source.fields(query.item),
            "fields": shown_fields(self.workspace, query.item),
            "suggestions": self._suggestions(question, learner),
            "ticks": [log.scheme.meant(name, question.id) for name in ticks],
            "flagged": query.item in log.notes.flagged,
            "note": log.notes.texts.get(query.item, {}).get(annotator, ""),
        }

    def _suggestions(self, question: Question, learner: PoolLearner | None) -> list[Label]:
        """A check must not lean on the model, and a second opinion not on the first, which the model has learned."""
        if len(self.log.classes) <= MANY_CLASSES or question.purpose in ("check", "sample", "second", "study"):
            return []
        if question.id not in self._likeliest:
            self._likeliest = {number: names for number, names in self._likeliest.items() if number in self.log.open}
            self._likeliest[question.id] = learner.likeliest(question.item, SUGGESTIONS) if learner else []
        names = dict.fromkeys(self.log.scheme.meant(name, question.id) for name in self._likeliest[question.id])
        return [name for name in names if name is not None]


def paper_card(screening: Screening, card: dict[str, Any]) -> dict[str, Any]:
    """A later search may have brought the abstract of a paper that came without one."""
    log, paper = screening.log, screening.fullest(card["item"])
    title, _, rest = log.items.values[card["item"]].partition("\n\n")
    is_missing = card["view"] == WHOLE and len(paper.abstract) > 2 * len(rest)
    return {
        "paper": {
            "title": title if paper.title else "",
            "year": paper.year,
            "journal": paper.journal,
            "doi": paper.doi,
        },
        "fields": [*card["fields"], *[("Abstract, from another record", paper.abstract)] * is_missing],
        "exclusion": screening.sides and screening.sides[1],
        "reason": log.notes.reasons.get(card["item"], ""),
        "reasons": [name for name, _ in Counter(filter(None, log.notes.reasons.values())).most_common(REASONS)],
    }


def can_grow(question: Question) -> bool:
    return question.query.view != WHOLE and question.purpose != "study"


def shown_text(workspace: Workspace, query: Query) -> str:
    """A photo's folder and name may give its class away, so they are shown only where --show names them."""
    return "" if workspace.log.items.kind == "photo" else workspace.log.items.display(query)


def shown_fields(workspace: Workspace, item: int) -> list[tuple[str, str]]:
    table = workspace.source.table
    cells = ((name, as_text(table.rows[item][table.find(name)])) for name in workspace.settings["show"])
    return [(name, text) for name, text in cells if text.strip()]
