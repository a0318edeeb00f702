"""What a step would replace or remove, in words. A person agrees to these, and it is refused once they differ."""

from __future__ import annotations

from collections import Counter

from aal.annotations import events
from aal.annotations.event_log import EventLog
from aal.io.table import counted
from aal.records import Label, Tags

NOUNS = {"text": "document", "photo": "photo"}


def effect_of(event: events.Event | None, log: EventLog, annotator: str) -> str:
    """Return nothing for a step that loses nothing."""
    match event:
        case events.ClassRenamed(name, to) if to in log.classes:
            return f"“{name}” will be merged into “{to}”, with its {counted(_count(log, name), 'label')}."
        case events.ClassDeleted(name, _) if log.task.multi_label:
            return f"{_items(log, _count(log, name))} will lose the tag “{name}”, and keep their others."
        case events.ClassDeleted(name, items):
            afresh = set(items)
            others = sum((it.label == name) != (it.item in afresh) for it in log.said.in_force())
            rest = f" {counted(others, 'overruled answer')} will go too." * bool(others)
            return f"{_items(log, _count(log, name))} will lose the label “{name}”, and may be asked about again.{rest}"
        case events.Labelled():
            return _of_labelling(event, log, annotator)
        case events.Withdrawn(items, person):
            labels, chosen = log.labels, set(log.items.original[items].tolist())
            alone = sum(labels.votes.behind(item, labels.label_of(item)) == [person] for item in chosen)
            return (
                f"What “{person}” said of {_items(log, len(chosen))} will be taken back. On {alone:,} of them the "
                "label is theirs alone. Other people's answers and decisions stay."
            )
        case events.Reverted(_, afresh) if afresh:
            some = _items(log, len(set(log.items.original[afresh].tolist())))
            return f"{some} got the merged class meanwhile, which could mean either, and will be asked about again."
    return ""


def _of_labelling(event: events.Labelled, log: EventLog, annotator: str) -> str:
    labels, votes, kinds = log.labels, log.labels.votes, Counter[str]()
    for item in event.items:
        if (label := labels.label_of(item)) is None:
            continue
        if isinstance(label, Tags) and isinstance(event.label, Tags) and not label.known & event.label.known:
            continue
        people = votes.behind(item, label)
        by = "from the file" if not people else "yours" if people == [annotator] else "by other people"
        kinds["decided" if item in votes.decisions else by] += 1
    parts = ", ".join(f"{count:,} {kind}" for kind, count in sorted(kinds.items()))
    verb = "removes the" if event.label is None else "replaces another"
    loss = f"This {verb} label on {kinds.total():,} of them: {parts}." if kinds else "None of them has another label."
    return f"{_items(log, len(event.items))} will change. {loss}"


def _count(log: EventLog, name: Label) -> int:
    return log.labels.counts()[log.classes.index(name)]


def _items(log: EventLog, count: int) -> str:
    return counted(count, NOUNS.get(log.items.kind, "row"))
