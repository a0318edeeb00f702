"""Check a change that someone asks for, and return its event; or None if all is as they want it already."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from aal.annotations import events
from aal.annotations.event_log import EventLog
from aal.errors import AalError
from aal.io.table import plain
from aal.learners.goal import Goal
from aal.learners.interview import new_descriptions
from aal.records import MAX_CLASSES, WHOLE, Label, Verdict


class StaleError(AalError):
    """The request is about something that has moved on, as it has for a forgotten tab."""


def known_class(log: EventLog, label: str | None, seen: int | None) -> Label | None:
    """Return the class that someone means who last saw the classes at the entry `seen`."""
    name = log.scheme.meant(label, seen)
    if label is None or name in log.classes:
        return name
    if name is None:
        raise StaleError(f"The class {label!r:.60} has been deleted or split, so nothing was stored. Look again.")
    raise _no_class(log, label)


def verdict_of(
    log: EventLog, label: Any, among: Sequence[str] | None, seen: int | None, whole: bool = True
) -> Verdict | None:
    """Check a label from the page. `among` are the tags that it showed, of which some may have been deleted since."""
    if label is not None and isinstance(label, list) != log.task.multi_label:
        raise AalError("Here a label is a list of tags." if log.task.multi_label else "Here an item has one class.")
    if not isinstance(label, list):
        return known_class(log, label, seen)
    shown = log.classes if among is None else [log.scheme.meant(name, seen) for name in among]
    offered = [name for name in shown if name is not None and name in log.classes]
    if not (label or offered):
        raise AalError("There is no tag to rule out. Add one first.")
    return log.task.verdict([known_class(log, name, seen) for name in label], offered, whole)


def class_added(log: EventLog, name: str) -> events.ClassAdded | None:
    if _spelled(log, name) in log.classes:
        return None
    if len(log.classes) >= MAX_CLASSES:
        raise AalError(f"There can be at most {MAX_CLASSES:,} classes.")
    return events.ClassAdded(name.strip())


def class_renamed(
    log: EventLog, name: str, to: str, seen: int | None, fixed: Container[str]
) -> events.ClassRenamed | None:
    """The settings name the `fixed` classes."""
    successor = _spelled(log, to, but=name)
    _as_seen(log, [name, successor], seen)
    if name not in log.classes and log.scheme.now(name) != successor:
        raise _no_class(log, name)
    if name not in log.classes or name == successor:
        return None
    _keep_fixed(name, fixed)
    return events.ClassRenamed(name, successor)


def class_deleted(
    log: EventLog, name: str, seen: int | None, fixed: Container[str], goal: Goal
) -> events.ClassDeleted | None:
    _as_seen(log, [name], seen)
    if name not in log.classes:
        if log.scheme.now(name) is None:
            return None
        raise _no_class(log, name)
    _keep_fixed(name, fixed)
    if goal.needs(name, log):
        raise AalError(f"{name!r} is the class that goal.label seeks, so it cannot be deleted.")
    has_it = log.labels.marks(log.classes.index(name))[log.items.original] == 1
    return events.ClassDeleted(name, [] if log.task.multi_label else np.flatnonzero(has_it).tolist())


def described(log: EventLog, name: str, description: str, seen: int | None) -> events.Described | None:
    return next(iter(new_descriptions(log, {known_class(log, name, seen): description}, log.classes)), None)


def changed(log: EventLog, number: int, label: Any, among: Sequence[str] | None, seen: int | None) -> events.Changed:
    if number not in log.answered:
        raise StaleError("That answer has been taken back.")
    return events.Changed(number, verdict_of(log, label, among, seen, log.answered[number].query.view == WHOLE))


def labelled(
    log: EventLog,
    annotator: str,
    items: Sequence[int],
    label: Any,
    among: Sequence[str] | None,
    seen: int,
    decides: bool,
) -> events.Labelled | None:
    """What others have said since the entry `seen` is not overruled unseen. To keep a label is to decide on it."""
    name, labels = verdict_of(log, label, among, seen), log.labels
    chosen = sorted({log.items.original_of(item) for item in items})
    other = [item for item in chosen if not log.task.adds_nothing(name, labels.label_of(item))]
    if len(chosen) > 1:  # Those that have the label keep their annotators' credit.
        chosen = other
    newer = {
        item
        for item in chosen
        if any(it.entry > seen and it.annotator != annotator for it in labels.said.get(item, ()))
    }
    if newer and len(newer) == len(chosen):
        raise StaleError("Someone else has labelled that meanwhile, so your change was not stored. Look again.")
    return events.Labelled(sorted(set(chosen) - newer), name, decides or not other) if chosen else None


def withdrawn(log: EventLog, items: Sequence[int], person: str) -> events.Withdrawn | None:
    said = (it for item in {log.items.original_of(item) for item in items} for it in log.labels.said.get(item, ()))
    theirs = {annotation.item for annotation in said if annotation.annotator == person and annotation.kind != "file"}
    return events.Withdrawn(sorted(theirs), person) if theirs else None


def reverted(log: EventLog, number: int, fixed: Container[str]) -> events.Reverted:
    if number in log.labellings:
        return events.Reverted(number)
    if not log.scheme.changes or (change := log.scheme.changes[-1]).entry.id != number:
        raise StaleError("That can no longer be undone: it has been already, or the classes have changed since.")
    event = change.event
    if isinstance(event, events.ClassRenamed) and not change.is_merge:
        if event.name in log.classes:
            raise AalError(f"There is a new class called {event.name!r}, so {event.to!r} cannot have that name again.")
        _keep_fixed(event.to, fixed)
    elif event.name not in log.classes and len(log.classes) >= MAX_CLASSES:
        raise AalError(f"There can be at most {MAX_CLASSES:,} classes.")
    if not (isinstance(event, events.ClassRenamed) and change.is_merge):
        return events.Reverted(number)
    original, marks = log.items.original, log.labels.marks(log.classes.index(event.to))
    spoken = original[[said.item for said in log.scheme.said_since(number, event.to)]]
    return events.Reverted(number, np.flatnonzero(np.isin(original, spoken[marks[spoken] == 1])).tolist())


def noted(log: EventLog, item: int, text: str | None, flagged: bool | None, reason: str | None) -> events.Noted:
    return events.Noted(log.items.original_of(item), text and text.strip(), flagged, reason and reason.strip())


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


def _as_seen(log: EventLog, names: Sequence[Label], seen: int | None) -> None:
    if any(log.scheme.meant(name, seen) != log.scheme.now(name) for name in names):
        raise StaleError("Someone has changed that class meanwhile, so nothing was done. Look again.")


def _keep_fixed(name: Label, fixed: Container[str]) -> None:
    if name in fixed:
        raise AalError(f"features.descriptions names the class {name!r}, so it must keep that name.")


def _no_class(log: EventLog, label: str) -> AalError:
    return AalError(
        f"There is no class {label!r:.60}. Add it first, or choose from: {', '.join(map(str, log.classes))}."
    )
