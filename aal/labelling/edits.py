"""Check a change that someone asks for, and return its event; or None if all is as they want it already."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from aal import events
from aal.data.files.table import plain
from aal.errors import AalError
from aal.learners.event_log import EventLog
from aal.learners.interview import new_descriptions
from aal.records import MAX_CLASSES, WHOLE, Label, Verdict

Needs: TypeAlias = Callable[[Label], bool]
"""Whether the learner's settings name a class."""


class StaleError(AalError):
    """The request is about something that has moved on, as it has for a forgotten tab."""


def known_class(log: EventLog, label: str | None) -> Label | None:
    """A page may not yet know that a class has been renamed."""
    if label is None or log.scheme.now(label) in log.classes:
        return log.scheme.now(label)
    if label in log.scheme.successors:
        raise StaleError(f"The class {label!r:.60} has been deleted, so nothing was stored.")
    raise _no_class(log, label)


def verdict_of(log: EventLog, label: Any, among: Sequence[str] | None = None, whole: bool = True) -> Verdict | None:
    """Check a label from the page. `among` are the tags that it showed, of which some may have been deleted since."""
    if label is not None and isinstance(label, list) != log.task.multi_label:
        raise AalError("Here a label is a list of tags." if log.task.multi_label else "Here an item has one class.")
    if not isinstance(label, list):
        return known_class(log, label)
    offered = log.classes if among is None else [name for name in map(log.scheme.now, among) if name in log.classes]
    if not (label or offered):
        raise AalError("There is no tag to rule out. Add one first.")
    return log.task.verdict([known_class(log, name) for name in label], offered, whole)


def class_added(log: EventLog, name: str) -> events.ClassAdded | None:
    if _spelled(log, name) in log.classes:
        return None
    if len(log.classes) >= MAX_CLASSES:
        raise AalError(f"There can be at most {MAX_CLASSES:,} classes.")
    return events.ClassAdded(name.strip())


def class_renamed(log: EventLog, name: str, to: str, needs: Needs) -> events.ClassRenamed | None:
    successor = _spelled(log, to, but=name)
    if name not in log.classes and log.scheme.now(name) != successor:
        raise _no_class(log, name)
    if name not in log.classes or name == successor:
        return None
    _keep_needed(name, needs)
    return events.ClassRenamed(name, successor)


def class_deleted(log: EventLog, name: str, needs: Needs) -> events.ClassDeleted | None:
    if name not in log.classes:
        if log.scheme.now(name) is None:
            return None
        raise _no_class(log, name)
    _keep_needed(name, needs)
    has_it = log.labels.marks(log.classes.index(name))[log.items.original] == 1
    return events.ClassDeleted(name, [] if log.task.multi_label else np.flatnonzero(has_it).tolist())


def described(log: EventLog, name: str, description: str) -> events.Described | None:
    return next(iter(new_descriptions(log, {known_class(log, name): description}, log.classes)), None)


def changed(log: EventLog, number: int, label: Any, among: Sequence[str] | None = None) -> events.Changed:
    if number not in log.answered:
        raise StaleError("That answer has been taken back.")
    return events.Changed(number, verdict_of(log, label, among, log.answered[number].query.view == WHOLE))


def labelled(
    log: EventLog, annotator: str, items: Sequence[int], label: Any, seen: int, among: Sequence[str] | None = None
) -> events.Labelled | None:
    """`seen` is the last entry that the person knew of. What others have said since is not overruled unseen."""
    name, labels = verdict_of(log, label, among), log.labels
    chosen = sorted({log.items.original_of(item) for item in items})
    if len(chosen) > 1:  # Those that have the label keep their annotators' credit.
        chosen = [item for item in chosen if not log.task.adds_nothing(name, labels.label_of(item))]
    newer = {
        item
        for item in chosen
        if any(it.entry > seen and it.annotator != annotator for it in labels.said.get(item, ()))
    }
    if newer and len(newer) == len(chosen):
        raise StaleError("Someone else has labelled that meanwhile, so your change was not stored. Look again.")
    return events.Labelled([item for item in chosen if item not in newer], name) if chosen else None


def reverted(log: EventLog, number: int, needs: Needs) -> events.Reverted:
    changes = log.scheme.changes
    if changes and changes[-1].entry.id == number:
        event = changes[-1].event
        if isinstance(event, events.ClassRenamed) and not changes[-1].is_merge:
            if event.name in log.classes:
                raise AalError(f"There is a new class called {event.name!r}. Merge it, or give it another name.")
            _keep_needed(event.to, needs)
        elif event.name not in log.classes and len(log.classes) >= MAX_CLASSES:
            raise AalError(f"There can be at most {MAX_CLASSES:,} classes.")
    elif not (labelling(log, number) and any(statement.entry == number for statement in log.said)):
        raise StaleError("That can no longer be undone: it has been already, or the classes have changed since.")
    return events.Reverted(number)


def labelling(log: EventLog, number: int | None) -> events.Entry | None:
    """Return the entry with this number, if it is that of a Labelled."""
    return next((it for it in reversed(log.entries) if it.id == number and it.kind == events.Labelled.kind), None)


def noted(log: EventLog, item: int, text: str | None, flagged: bool | None) -> events.Noted:
    return events.Noted(log.items.original_of(item), text and text.strip(), flagged)


def handed_over(annotator: str, to: str, with_answers: bool) -> events.HandedOver | None:
    if not to.strip():
        raise AalError("A name cannot be empty.")
    return None if to.strip() == annotator else events.HandedOver(to.strip(), with_answers)


def _spelled(log: EventLog, name: str, but: str | None = None) -> Label:
    """Return the class that differs from the name only in case or spaces, or else the name."""
    if not plain(name):
        raise AalError("A class needs a name.")
    if name.strip() in log.classes:
        return name.strip()
    return next((it for it in log.classes if it != but and plain(str(it)) == plain(name)), name.strip())


def _keep_needed(name: Label, needs: Needs) -> None:
    if needs(name):
        raise AalError(f"The workspace's settings name the class {name!r}, so it must keep that name.")


def _no_class(log: EventLog, label: str) -> AalError:
    return AalError(
        f"There is no class {label!r:.60}. Add it first, or choose from: {', '.join(map(str, log.classes))}."
    )
