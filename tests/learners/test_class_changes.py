"""Renames, merges, deletions and their undoing, against a plain list of labels."""

from hypothesis import given, settings
from hypothesis import strategies as st

from aal.annotations import events
from aal.annotations.event_log import EventLog
from aal.items.kinds import item_set

NAMES, TEXTS = st.sampled_from("abcd"), list("uvwxyz")
CHANGES = st.lists(st.tuples(NAMES, st.none() | NAMES), max_size=6)


@settings(max_examples=200)
@given(st.lists(st.tuples(st.integers(0, 5), NAMES), max_size=12), CHANGES)
def test_changes_act_on_every_label_and_undoing_them_brings_everything_back(taught, changes):
    log, expected = EventLog(item_set(TEXTS)), [None] * 6
    log.record(events.Suggested(list("abcdab")))
    log.record(events.Described("a", "the first"))
    for item, label in taught:
        log.record(events.Taught(item, label))
        expected[item] = label

    def state():
        return (
            log.labels.of_each_item(),
            [*log.classes],
            {**log.descriptions},
            log.scheme.suggestions.labels(),
            [*log.said],
        )

    states, suggested = [], list("abcdab")
    for name, to in changes:
        if name in log.classes and name != to:
            states.append((state(), len(log.entries) + 1))
            items = [item for item, label in enumerate(expected) if label == name]
            log.record(events.ClassRenamed(name, to) if to else events.ClassDeleted(name, items))
            expected, suggested = ([to if it == name else it for it in labels] for labels in (expected, suggested))
            assert (log.labels.of_each_item(), log.scheme.suggestions.labels()) == (expected, suggested)
            assert log.labels.counts() == list(map(expected.count, log.classes))
    for before, entry in reversed(states):
        log.record(events.Reverted(entry))
        assert state() == before
    assert not log.scheme.successors
