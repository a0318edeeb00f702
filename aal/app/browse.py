"""The documents, one entry each, for browsing and for review."""

from __future__ import annotations

import threading
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from aal.annotations.events import Entry, from_stored
from aal.annotations.labels import TrainingLabels
from aal.annotations.said import Annotation, Question
from aal.app.card import shown_fields, shown_text
from aal.app.overview import MOST_NEAREST, Overview
from aal.app.search import TextSearch, folded, terms_in
from aal.app.service import Service
from aal.learners.suspects import Look, second_look
from aal.records import UNLABELLED, Array, Tags, Verdict

PREVIEW, LEAD = 400, 80  # Characters, and those before the first match.
OUTDATED = 0.02  # The share of labels that may change before the model takes another look.
BULK_CHANGES = 3
BY_THE_MODEL = ("differs", "suspects", "doubts")


class Filter(BaseModel):
    text: str = Field("", max_length=1_000)
    label: str | None = None
    annotator: str | None = None
    source: Literal["person", "file", "model"] | None = None
    """As in an export, "model" stands for rows with no label."""
    only: Literal["flagged", "undecided", "disputed", "differs", "suspects", "doubts"] | None = None
    """Of the labels that the model differs from, the suspects are likelier wrong than right. The rest are doubts."""
    theme: int | None = None
    like: int | None = None
    nearest: int = Field(20, ge=1, le=MOST_NEAREST)
    """How many rows count as `like` that one."""


class Browser:
    def __init__(self, service: Service) -> None:
        self.service, self.workspace, self.log = service, service.workspace, service.log
        as_typed = self.log.items.columns if self.workspace.source.fields(0) else ()
        self._search = TextSearch([*as_typed, *self.workspace.settings["show"]])
        self.overview = Overview(service)
        self._look: Look | None = None
        self._looking = threading.Lock()

    def page(self, annotator: str, wanted: Filter, count: int) -> dict[str, Any]:
        rows, look = self._slow_parts(wanted)
        with self.service.turn():
            items = self._items(wanted, rows, look := self._if_current(look))
            entries = [self._entry(item, wanted.text, look) for item in items[:count].tolist()]
            people = {"annotators": sorted(self.log.labels.people), "undoable": self._undoable(annotator)}
            chances = look.suspects(self.log.labels) if look and wanted.only == "suspects" else {}
            counts = {"total": len(items), "expected_wrong": sum(chances.get(item, 0) for item in items.tolist())}
            return {"documents": entries, **counts, **people, **self._facts()}

    def all_of(self, wanted: Filter) -> dict[str, Any]:
        """Return every match, for whoever is about to label them all."""
        rows, look = self._slow_parts(wanted)
        with self.service.turn():
            items = self._items(wanted, rows, self._if_current(look))
            return {"items": items.tolist(), **self._facts()}

    def document(self, item: int) -> dict[str, Any]:
        with self.service.turn():
            items = self.log.items
            entry = self._entry(items.original_of(item), "", self._if_current(self._look))
            return entry | {"whole": shown_text(self.workspace, items.query(item)), **self._facts()}

    def _facts(self) -> dict[str, Any]:
        return {"classes": list(self.log.classes), "seen": self.workspace.last_entry}

    def _undoable(self, annotator: str) -> list[dict[str, Any]]:
        """Return someone's last change that stands, and their last few to many items, whatever has happened since."""
        own = [entry for entry in reversed(self.log.labellings.values()) if entry.annotator == annotator]
        bulk = [entry for entry in own[1:] if len(entry.body["items"]) > 1][:BULK_CHANGES]
        return [self._change(entry) for entry in [*own[:1], *bulk]]

    def _change(self, entry: Entry) -> dict[str, Any]:
        facts = {"entry": entry.id, "count": len(entry.body["items"]), "person": entry.body.get("person")}
        said, rename = from_stored(entry.body.get("label")), lambda name: self.log.scheme.meant(name, entry.id)
        return facts | self._plain(said.mapped(rename) if isinstance(said, Tags) else rename(said) or said)

    def _slow_parts(self, wanted: Filter) -> tuple[Array | None, Look | None]:
        """These are done out of turn, so that others can go on answering."""
        needs_model = wanted.only in BY_THE_MODEL
        with self.service.turn():
            coach, source = self.service.coach, self.workspace.source
        rows = self._search.rows(source, wanted.text) if wanted.text.strip() else None
        if wanted.theme is not None or wanted.like is not None:
            ranked = (
                self.overview.members(wanted.theme or 0)
                if wanted.like is None
                else self.overview.nearest(wanted.like)[: wanted.nearest + 1]
            )
            rows = ranked if rows is None else ranked[np.isin(ranked, source.items.original[rows])]
        if not needs_model:
            return rows, None
        with self._looking:
            clone = coach.clone()
            if self._look is None or _is_outdated(self._look.learned, clone.labels):
                self._look = second_look(clone)
            return rows, self._look

    def _if_current(self, look: Look | None) -> Look | None:
        return look if look and look.learned.classes == tuple(self.log.classes) else None

    def _plain(self, verdict: Verdict | None) -> dict[str, Any]:
        """With several tags an item, `among` are those that it settles."""
        if not isinstance(verdict, Tags):
            return {"label": verdict}
        return {"label": self.log.label_in(verdict), "among": [it for it in self.log.classes if it in verdict.known]}

    def _items(self, wanted: Filter, rows: Array | None, look: Look | None) -> Array:
        """What people spoke of last comes first, and the rest follow in the file's order."""
        labels, items = self.log.labels, self.log.items
        keep = items.askable | (labels.target_of != UNLABELLED)
        if is_ranked := wanted.theme is not None or wanted.like is not None:
            keep &= self._mask([] if rows is None else rows)
        elif rows is not None:
            terms = terms_in(wanted.text)
            notes = ((item, folded(" ".join(texts.values()))) for item, texts in self.log.notes.texts.items())
            noted = [item for item, text in notes if all(term in text for term in terms)]
            keep &= self._mask(items.original[rows]) | self._mask(noted)
        if wanted.label is not None:
            name = self.log.scheme.now(wanted.label)
            keep &= name in self.log.classes and labels.marks(self.log.classes.index(name)) == 1
        if wanted.annotator is not None:
            theirs = [it.item for it in self.log.said.in_force() if it.annotator == wanted.annotator]
            keep &= self._mask(items.original[theirs])
        if wanted.source is not None:
            by_people, has_none = (
                self._mask([*filter(labels.votes.counted, labels.votes.cast), *labels.votes.decisions]),
                labels.target_of == UNLABELLED,
            )
            keep &= {"person": by_people, "file": ~by_people & ~has_none, "model": has_none}[wanted.source]
        if wanted.only in ("flagged", "disputed"):
            keep &= self._mask(list(self.log.notes.flagged if wanted.only == "flagged" else labels.votes.disputed))
        elif wanted.only == "undecided":
            keep &= self._mask(list(labels.undecided(~labels.is_complete)))
        elif wanted.only is not None:
            keep &= self._mask(look.differing(labels) if look else [])
        if wanted.only in ("suspects", "doubts") and look is not None and keep.any():
            ranked = look.suspects(labels).items()
            order = np.array([it for it, chance in ranked if (chance > 0.5) == (wanted.only == "suspects")], np.int64)
            return order[keep[order]]
        if is_ranked and rows is not None:
            return rows[keep[rows]]
        kept = np.flatnonzero(keep)
        return kept[np.argsort(-labels.last_spoken[kept], kind="stable")]

    def _mask(self, items: Array | list[int]) -> Array:
        mask = np.zeros(len(self.log.items), bool)
        mask[items] = True
        return mask

    def _entry(self, item: int, typed: str, look: Look | None) -> dict[str, Any]:
        log, labels = self.log, self.log.labels
        whole, label = shown_text(self.workspace, log.items.query(item)), labels.label_of(item)
        suggested = UNLABELLED if labels.suggested is None else labels.suggested.targets[item]
        votes = labels.votes.counted(item).values() if item in labels.votes.disputed else ()
        return {
            "item": item,
            "text": _excerpt(whole, typed),
            "is_cut": len(whole) > PREVIEW - LEAD,
            "row": self.workspace.source.fields(item),
            "fields": shown_fields(self.workspace, item),
            **self._plain(label),
            "by": labels.votes.behind(item, label),
            "guessers": sorted(labels.guessers.intersection(labels.votes.cast.get(item, ()))),
            "is_decided": item in labels.votes.decisions,
            "votes": list(map(log.label_in, dict.fromkeys(votes))),
            "opinion": look and look.opinion_of(item, labels),
            "suggested": None if suggested == UNLABELLED else log.classes[suggested],
            "suggested_by": log.scheme.suggestions.model_of(item),
            "said": [
                _told(annotation) | self._plain(annotation.label) for annotation in reversed(labels.said.get(item, ()))
            ],
            "flagged": item in log.notes.flagged,
            "notes": list(log.notes.texts.get(item, {}).items()),
        }


def _excerpt(whole: str, typed: str) -> str:
    """Return the start, or else the part around the first match, cut between words."""
    first = min((at for term in terms_in(typed) if (at := whole.lower().find(term)) >= 0), default=0)
    start = 0 if first < PREVIEW - LEAD else whole.find(" ", first - LEAD, first) + 1 or first - LEAD
    part = whole[start:]
    if len(part) > PREVIEW:
        part = f"{part[: max(part.rfind(' ', 0, PREVIEW), PREVIEW - LEAD // 2)]} …"
    return f"… {part}" if start else part


def _told(said: Annotation) -> dict[str, Any]:
    facts: dict[str, Any] = {"annotator": said.annotator, "kind": said.kind}
    if isinstance(said, Question):
        facts |= {"seconds": said.seconds, "view": said.query.view, "size": said.query.size}
    return facts


def _is_outdated(then: TrainingLabels, now: TrainingLabels) -> bool:
    has_changed = len(now.targets.items() - then.targets.items()) > OUTDATED * len(now.targets)
    has_changed |= (then.suggested is None) != (now.suggested is None)
    return has_changed or then.classes != now.classes or bool(then.encoded) != bool(now.encoded)
