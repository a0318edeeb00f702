"""What a person at the page can do. Each action is in the journal before its method returns."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any, Protocol

from aal.data.files.table import plain
from aal.errors import AalError
from aal.events import Changed, ShownMore, Undone
from aal.features.encoding import Encoding
from aal.features.views import BUILT_IN, First
from aal.labelling.summary import summary
from aal.labelling.workspace import Workspace
from aal.learners.interview import Interview
from aal.learners.labels import Question
from aal.learners.pool import PoolLearner
from aal.records import WHOLE

GROWTH = 3
PREVIEW = 300


class StaleError(AalError):
    """The request is about a question that has moved on, as it has for a forgotten tab."""


class Listener(Protocol):
    def answers_changed(self) -> None: ...

    def close(self) -> None: ...


class Service:
    """The page names a question by its id, and may repeat any call. The learner needs to know neither."""

    def __init__(
        self,
        workspace: Workspace,
        interview: Interview,
        lock: threading.Lock,
        listeners: Sequence[Listener],
        encoding: Encoding | None = None,
    ) -> None:
        self.workspace, self.log, self.interview = workspace, workspace.log, interview
        self.lock, self.listeners, self.encoding = lock, listeners, encoding

    def next(self, annotator: str) -> dict[str, Any]:
        with self.lock:
            try:
                self.interview.ask(annotator=annotator)
            except AalError:
                raise
            except Exception as error:  # It may be a user's own, and the page should say what went wrong.
                raise AalError(f"The strategy failed: {error}") from error
            return self._on_show(annotator)

    def answer(self, annotator: str, number: int, label: str | None, seconds: float | None) -> bool:
        """Return whether it was stored now. The same answer again is not, and is no error."""
        with self.lock:
            self._check_class(label)
            if (earlier := self.log.answered.get(number)) is not None:
                if earlier.annotator != annotator or earlier.label != label:
                    raise StaleError("That question already has another answer. You can change it in the history.")
                return False
            self.interview.tell(self._open_question(annotator, number).query, label, seconds, annotator=annotator)
            self._notify()
            return True

    def more(self, annotator: str, number: int, seconds: float, size: int | None) -> dict[str, Any]:
        """Show more of the item. With `size`, do so only if that is still the size on show."""
        with self.lock:
            question = self._open_question(annotator, number)
            shown = question.query
            if _can_grow(question) and size in (None, shown.size):
                longer = self.log.items.query(
                    shown.item, BUILT_IN.get(shown.view, First()), GROWTH * max(1, shown.size)
                )
                before = question.too_short[-1][1] if question.too_short else 0.0
                self.interview.record(ShownMore(number, max(seconds, before), longer), annotator)
            return self._on_show(annotator)

    def undo(self, annotator: str, number: int | None) -> bool:
        """Take back the annotator's last answer. With `number`, do so only if it is to that question."""
        with self.lock:
            last = self.log.last_answer_of(annotator)
            if last is None or number not in (None, last.id):
                return False
            self.interview.record(Undone(last.id), annotator)
            self._notify()
            return True

    def change(self, annotator: str, number: int, label: str | None) -> None:
        with self.lock:
            self._check_class(label)
            if number not in self.log.answered:
                raise StaleError("That answer has been taken back.")
            self.interview.record(Changed(number, label), annotator)
            self._notify()

    def add_class(self, annotator: str, name: str) -> list[Any]:
        with self.lock:
            if self.workspace.is_study:
                raise AalError("A study keeps to the classes of its file.")
            if not plain(name):
                raise AalError("A class needs a name.")
            if plain(name) not in (plain(str(known)) for known in self.log.classes):
                self.interview.add_class(name.strip(), annotator=annotator)
            return self.interview.classes

    def describe(self, annotator: str, name: str, description: str) -> None:
        with self.lock:
            self._check_class(name)
            self.interview.describe({name: description}, annotator)

    def history(self, skip: int, count: int) -> dict[str, Any]:
        """Return everyone's answers, newest first."""
        with self.lock:
            answered = list(self.log.answered.values())[::-1]
        entries = [
            {
                "query": question.id,
                "annotator": question.annotator,
                "label": question.label,
                "text": self.log.items.display(question.query)[:PREVIEW],
            }
            for question in answered[skip : skip + count]
        ]
        return {"answers": entries, "total": len(answered)}

    def progress(self) -> dict[str, Any]:
        with self.lock:
            facts = summary(
                self.workspace, self.interview.standing() if isinstance(self.interview, PoolLearner) else None
            )
        return facts | {"encoder": self.encoding and self.encoding.progress()}

    def close(self) -> None:
        self.interview.close()
        for listener in self.listeners:
            listener.close()
        self.workspace.journal.close()

    def _notify(self) -> None:
        for listener in self.listeners:
            listener.answers_changed()

    def _check_class(self, label: str | None) -> None:
        if label is not None and label not in self.log.classes:
            known = ", ".join(map(str, self.log.classes))
            raise AalError(f"There is no class {label!r:.60}. Add it first, or choose from: {known}.")

    def _open_question(self, annotator: str, number: int) -> Question:
        question = self.log.open.get(number)
        if question is None or question.annotator != annotator:
            raise StaleError("That question is no longer open.")
        return question

    def _on_show(self, annotator: str) -> dict[str, Any]:
        last, waiting = self.log.last_answer_of(annotator), self.log.open_for(annotator)
        reply = {"query": None, "text": None, "classes": self.interview.classes, "last_answer": last and last.id}
        if not waiting:
            return reply
        question, items = waiting[0], self.log.items
        query, text = question.query, items.display(question.query)
        whole = items.display(items.query(query.item))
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
