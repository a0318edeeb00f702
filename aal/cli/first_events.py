"""What the options of `aal label` say about the classes, as events that have been checked but not yet stored."""

from __future__ import annotations

import argparse
import logging
from dataclasses import replace

from aal.annotations.event_log import EventLog
from aal.annotations.events import ClassAdded, Event, Suggested
from aal.cli.arguments import named_columns
from aal.errors import AalError
from aal.io.descriptions import read_descriptions
from aal.io.extract import FileItems
from aal.learners.goal import Goal
from aal.learners.interview import new_descriptions
from aal.records import MAX_CLASSES, Label
from aal.storage.additions import NO_SUGGESTED_TAGS, read_suggestions

log = logging.getLogger(__name__)


def first_events(
    source: FileItems, known: EventLog, goal: Goal, options: argparse.Namespace
) -> tuple[list, list[Event]]:
    """Return the classes that there will be, and the events. `known` is empty for a new workspace."""
    scheme, is_new = known.scheme, not (known.entries or known.classes)
    # The command that started a workspace is often given again, long after its classes were changed.
    if former := [name for name in options.classes if name in scheme.successors]:
        log.info("Not added again, since they were renamed or deleted on the page: %s.", ", ".join(former))
    named = [name for name in options.classes if name not in former]
    classes: list = list(dict.fromkeys([*known.classes, *named, *(source.classes if is_new else ())]))
    events: list[Event] = []
    if options.suggest is not None:
        suggested = _suggestions(source, known, classes, options)
        classes = list(dict.fromkeys([*classes, *filter(None, suggested)]))
        events += [Suggested(suggested)] * (suggested != scheme.suggestions.labels())
    if is_new:
        classes = goal.first_classes(classes, source.multi_label)
    if options.describe is not None:
        given = {
            name: text for name, text in read_descriptions(options.describe).items() if name not in scheme.successors
        }
        described = new_descriptions(known, given, classes)
        classes = classes or [event.name for event in described]
        events += described
    if len(classes) > MAX_CLASSES:
        raise AalError(f"There can be at most {MAX_CLASSES:,} classes. Are these the labels?")
    return classes, [*map(ClassAdded, classes), *events]


def _suggestions(source: FileItems, known: EventLog, classes: list, options: argparse.Namespace) -> list[Label | None]:
    table = replace(source.table, notes=[])
    if not (columns := named_columns(table, options.suggest)):
        return [None] * len(source.items)
    if source.multi_label:
        raise AalError(NO_SUGGESTED_TAGS)
    if len(columns) > 1:
        raise AalError("--suggest takes one column.")
    only = bool(options.classes or known.classes)
    labels = read_suggestions(table, columns[0], [*classes, *map(str, known.scheme.successors)], only)
    log.info("  %s", "\n  ".join(table.notes))
    return list(map(known.scheme.now, labels))
