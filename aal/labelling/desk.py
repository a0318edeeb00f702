"""What an annotator can do. Each action is in the journal before its method returns."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Protocol

from aal.data.files.table import plain
from aal.errors import AalError
from aal.features.views import BUILT_IN, First, snippet
from aal.labelling.book import Question
from aal.labelling.summary import summary
from aal.labelling.workspace import Workspace
from aal.records import MAX_CLASSES, WHOLE, Query

GROWTH = 3
PREVIEW = 300


class StaleError(AalError):
    """The request is about a question that has moved on, as it has for a forgotten tab."""


class Listener(Protocol):
    def changed(self) -> None: ...

    def close(self) -> None: ...


class Chooser(Listener, Protocol):
    def choose(self) -> tuple[Query, str] | None:
        """Return a question that nobody has open, and its purpose."""


class Desk:
    def __init__(
        self, workspace: Workspace, guard: threading.Condition, chooser: Chooser, others: Sequence[Listener] = ()
    ) -> None:
        self.workspace, self.book, self.guard, self.chooser = workspace, workspace.book, guard, chooser
        self.listeners = [chooser, *others]
        self._choosing = threading.Lock()  # The chooser lets go of the guard while it waits.

    def next(self, annotator: str) -> dict[str, Any]:
        with self._choosing, self.guard:
            if not self.book.open[annotator] and (chosen := self.chooser.choose()) is not None:
                self.workspace.record("question", annotator, shown=_stored(chosen[0]), purpose=chosen[1])
            return self._on_show(annotator)

    def answer(self, annotator: str, number: int, label: str | None, seconds: float | None) -> bool:
        """Return whether it was stored now. The same answer again is not, and is no error."""
        with self.guard:
            self._check_class(label)
            if (earlier := self.book.answered.get(number)) is not None:
                if earlier.annotator != annotator or earlier.label != label:
                    raise StaleError("That question already has another answer. You can change it in the history.")
                return False
            self._open_question(annotator, number)
            self._record("answer", annotator, query=number, label=label, seconds=seconds)
            return True

    def more(self, annotator: str, number: int, seconds: float, size: int | None) -> dict[str, Any]:
        """Show more of the item. With `size`, do so only if that is still the size on show."""
        with self.guard:
            question = self._open_question(annotator, number)
            shown = question.query
            if _can_grow(question) and size in (None, shown.size):
                text = str(self.workspace.documents.items[shown.item])
                longer = snippet(shown.item, text, BUILT_IN.get(shown.view, First()), GROWTH * max(1, shown.size))
                before = question.too_short[-1][1] if question.too_short else 0.0
                self._record("more", annotator, query=number, seconds=max(seconds, before), shown=_stored(longer))
            return self._on_show(annotator)

    def undo(self, annotator: str, number: int | None) -> bool:
        """Take back the annotator's last answer. With `number`, do so only if it is to that question."""
        with self.guard:
            last = next((q for q in reversed(self.book.answered.values()) if q.annotator == annotator), None)
            if last is None or number not in (None, last.id):
                return False
            self._record("undo", annotator, query=last.id)
            return True

    def change(self, annotator: str, number: int, label: str | None) -> None:
        with self.guard:
            self._check_class(label)
            if number not in self.book.answered:
                raise StaleError("That answer has been taken back.")
            self._record("change", annotator, query=number, label=label)

    def add_class(self, annotator: str, name: str) -> list[str]:
        with self.guard:
            if self.book.settings["mode"] == "study":
                raise AalError("A study keeps to the classes of its file.")
            if not plain(name):
                raise AalError("A class needs a name.")
            if plain(name) not in map(plain, self.book.classes):
                if len(self.book.classes) >= MAX_CLASSES:
                    raise AalError(f"There can be at most {MAX_CLASSES:,} classes.")
                self._record("class", annotator, name=name.strip())
            return list(self.book.classes)

    def history(self, skip: int, count: int) -> dict[str, Any]:
        """Return everyone's answers, newest first."""
        with self.guard:
            answered = list(self.book.answered.values())[::-1]
        entries = [
            {
                "query": question.id,
                "annotator": question.annotator,
                "label": question.label,
                "text": self.workspace.documents.display(question.query)[:PREVIEW],
            }
            for question in answered[skip : skip + count]
        ]
        return {"answers": entries, "total": len(answered)}

    def progress(self) -> dict[str, Any]:
        with self.guard:
            return summary(self.workspace)

    def close(self) -> None:
        for listener in self.listeners:
            listener.close()
        self.workspace.journal.close()

    def _record(self, kind: str, annotator: str, /, **body: Any) -> None:
        self.workspace.record(kind, annotator, **body)
        for listener in self.listeners:
            listener.changed()

    def _check_class(self, label: str | None) -> None:
        if label is not None and label not in self.book.classes:
            raise AalError(
                f"There is no class {label!r:.60}. Add it first, or choose from: {', '.join(self.book.classes)}."
            )

    def _open_question(self, annotator: str, number: int) -> Question:
        for question in self.book.open[annotator]:
            if question.id == number:
                return question
        raise StaleError("That question is no longer open.")

    def _on_show(self, annotator: str) -> dict[str, Any]:
        last = next((q.id for q in reversed(self.book.answered.values()) if q.annotator == annotator), None)
        reply = {"query": None, "text": None, "classes": list(self.book.classes), "last_answer": last}
        if not self.book.open[annotator]:
            return reply
        question, documents = self.book.open[annotator][-1], self.workspace.documents
        query, text = question.query, documents.display(question.query)
        whole = text if query.view == WHOLE else str(documents.items[query.item])
        return reply | {
            "query": question.id,
            "text": text,
            "item": query.item,
            "view": query.view,
            "size": query.size,
            "cut_before": query.view != "ends" and not whole.startswith(text),
            "cut_after": query.view != "ends" and not whole.endswith(text),
            "has_more": _can_grow(question),
        }


def _can_grow(question: Question) -> bool:
    return question.query.view != WHOLE and question.purpose != "study"


def _stored(query: Query) -> dict[str, Any]:
    return asdict(query) | ({"text": ""} if query.view == WHOLE else {})
