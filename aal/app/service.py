"""What a person at the page can do. Each action is in the journal before its method returns."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from aal.annotations.events import Event, ShownMore, Undone
from aal.annotations.said import Question
from aal.app.card import Cards, can_grow, paper_card
from aal.app.coach import Coach
from aal.app.edits import StaleError, verdict_of
from aal.app.effects import effect_of
from aal.app.feed import Feed
from aal.app.screening import Screening
from aal.app.study import Study
from aal.app.summary import summary
from aal.errors import AalError
from aal.features.views import BUILT_IN, First, Passage
from aal.io.extract import Wanted
from aal.io.table import Table
from aal.learners.interview import Interview
from aal.learners.predictor import Predictor
from aal.records import WHOLE
from aal.storage.additions import outcome, read_arrival
from aal.storage.workspace import Workspace

GROWTH = 3
PATIENCE = 2.0  # Seconds for which a question waits for the learner to read new rows.


class Caller(NamedTuple):
    annotator: str
    request: str = ""
    """The caller's own name for this request, the same each time that it is sent."""


class Service:
    """The page names a question by its id, and may repeat any call. The learner needs to know neither."""

    def __init__(self, workspace: Workspace, asker: Coach | Feed | Study) -> None:
        self.workspace, self.log, self.team, self._asker = workspace, workspace.log, asker.team, asker
        self._cards, self.closing = Cards(workspace), ExitStack()
        self._screening: tuple[Table | None, Screening | None] = None, None

    @property
    def interview(self) -> Interview:
        return self._asker if isinstance(self._asker, Study) else self._asker.interview

    @property
    def is_live(self) -> bool:
        return isinstance(self._asker, Feed)

    @property
    def coach(self) -> Coach | Feed:
        if isinstance(self._asker, Study):
            raise AalError("A study keeps to the rows and the classes of its file, and does not show their labels.")
        return self._asker

    @property
    def screening(self) -> Screening | None:
        """None unless the items are papers."""
        if self._screening[0] is not (table := self.workspace.source.table):
            self._screening = table, None if self.workspace.is_study else Screening.of(table, self.log, self.coach.goal)
        return self._screening[1]

    @contextmanager
    def turn(self, request: str = "") -> Iterator[None]:
        with self.workspace.turn():
            self.workspace.request = request
            try:
                yield
            finally:
                self.workspace.request = ""
                if not self.workspace.is_study:
                    self.coach.notice_rows()

    def next(self, annotator: str) -> dict[str, Any]:
        if not self.workspace.is_study:
            with self.turn():
                needs_one = not self.log.open_for(annotator)
            self.coach.wait(PATIENCE * needs_one)
        with self.turn():
            try:
                self.interview.ask(annotator=annotator)
                if not self.workspace.is_study:
                    self.coach.notice_question()
                return self._on_show(annotator)
            except AalError:
                raise
            except Exception as error:  # It may be a user's own, and the page should say what went wrong.
                raise AalError(f"The strategy failed: {error}") from error

    def answer(
        self, caller: Caller, number: int, label: Any, seconds: float | None, among: list[str] | None, seen: int | None
    ) -> bool:
        """Return whether it was stored now. The same answer again is not, and is no error.

        A name means the class that had it at the entry `seen`, or else when the question was last shown.
        """
        with self.turn(caller.request):
            if caller.request in self.workspace.requests:
                return False
            log, question = self.log, self.log.answered.get(number) or self.log.open.get(number)
            seen = self._cards.seen.get(number, number) if seen is None else seen
            verdict = verdict_of(log, label, among, seen, question is None or question.query.view == WHOLE)
            if (earlier := log.answered.get(number)) is not None:
                if earlier.annotator != caller.annotator or log.label_in(earlier.label) != log.label_in(verdict):
                    raise StaleError("That question already has another answer. You can change it in Browse.")
                return False
            query = self._open_question(caller.annotator, number).query
            self.interview.tell(query, verdict, seconds, annotator=caller.annotator)
            self._notify()
            return True

    def more(self, annotator: str, number: int, seconds: float, size: int | None) -> dict[str, Any]:
        """Show more of the item. With `size`, do so only if that is still the size on show."""
        with self.turn():
            question = self._open_question(annotator, number)
            shown = question.query
            if can_grow(question) and size in (None, shown.size):
                view = Passage.around(shown.text) if shown.view == Passage.name else BUILT_IN.get(shown.view, First())
                longer = self.log.items.query(shown.item, view, GROWTH * max(1, shown.size))
                before = question.too_short[-1][1] - (question.seconds or 0) if question.too_short else 0.0
                self.interview.record(ShownMore(number, max(seconds, before), longer), annotator)
            return self._on_show(annotator)

    def undo(self, caller: Caller, number: int | None) -> bool:
        """Take back the caller's last answer. With `number`, do so only if it is to that question."""

        def undone() -> Undone | None:
            last = self.log.last_answer_of(caller.annotator)
            return Undone(last.id) if last is not None and number in (None, last.id) else None

        return self.edit(caller, undone) is not None

    def preview(self, caller: Caller, checked: Callable[[], Event | None]) -> str:
        with self.turn():
            return effect_of(checked(), self.log, caller.annotator)

    def edit(self, caller: Caller, checked: Callable[[], Event | None], effect: str | None = None) -> int | None:
        """Store the event, if there is one, and return its entry. It is made in the same turn, so it still holds.

        `effect` is the preview that the person agreed to.
        """
        with self.turn(caller.request):
            if caller.request in self.workspace.requests:
                return self.workspace.requests[caller.request]
            if (event := checked()) is None:
                return None
            if effect is not None and effect != effect_of(event, self.log, caller.annotator):
                raise StaleError("Things have changed since you were told what this would do, so nothing was done.")
            self.interview.record(event, caller.annotator)
            self._notify()
            return self.workspace.last_entry

    def add(self, annotator: str, table: Table) -> dict[str, Any]:
        coach, workspace = self.coach, self.workspace
        if isinstance(coach, Feed):
            return coach.take_table(table)
        if self.log.items.kind == "photo":  # A path from the network must never choose which file is shown.
            raise AalError("Photos are added on the server's own machine, with: aal add FOLDER --workspace DIR")
        with self.turn():
            arrival = read_arrival(table, workspace.source, workspace.settings, self.log.scheme, Wanted())
            if (addition := arrival.new_to(workspace.source)).rows:
                workspace.add(addition, annotator)
                coach.notice_labels()
            return outcome(arrival, addition, self.log.items) | {"notes": table.notes}

    def progress(self, annotator: str) -> dict[str, Any]:
        """An open page asks for it every few seconds, which is how its question stays its own."""
        with self.turn():
            self.team.seen[annotator] = time.time()
            if self.workspace.is_study:
                return summary(self.workspace, None)
            learner = self.coach.learner
            encoder = learner and learner.pool.encoding and learner.pool.encoding.progress()
            return summary(self.workspace, self.coach.standing()) | {
                "encoder": encoder,
                "is_growing": not (learner or self.is_live),
            }

    def predictor(self) -> Predictor:
        return self.coach.predictor()

    def photo(self, item: int) -> Path:
        items = self.log.items
        if items.kind != "photo" or not items.askable[items.original_of(item)]:
            raise AalError(f"Item {item} has no photo.")
        return items.values[item]

    def close(self) -> None:
        self.closing.close()
        self._asker.close()
        self.workspace.journal.close()

    def _notify(self) -> None:
        if not self.workspace.is_study:
            self.coach.notice_labels()

    def _open_question(self, annotator: str, number: int) -> Question:
        question = self.log.open.get(number)
        if question is None or question.annotator != annotator:
            raise StaleError("That question is no longer open, so the answer was not stored.")
        return question

    def _on_show(self, annotator: str) -> dict[str, Any]:
        card = self._cards.card_of(annotator, None if self.workspace.is_study else self.coach.learner)
        card["highlight"] = self.workspace.settings["highlight"]
        return card | (paper_card(self.screening, card) if self.screening and card["query"] else {})
