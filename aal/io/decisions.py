"""Screening decisions, as Rayyan, ASReview and a column of 1 and 0 hold them."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from aal.io.table import Table, as_text, plain

INCLUDE = {"include", "included", "in", "relevant", "eligible", "keep", "yes", "y", "true", "1", "1.0"}
EXCLUDE = {"exclude", "excluded", "out", "irrelevant", "ineligible", "no", "n", "false", "0", "0.0"}
ASREVIEWS = ("included", "asreview_label")
COLUMNS = (*ASREVIEWS, "include", "final_included")
NOTES = ("n1", "notes", "note")
RAYYAN = re.compile(r"RAYYAN-INCLUSION: \{[^}]*\}")
RAYYANS_REASONS = re.compile(r"(?: \| )?RAYYAN-EXCLUSION-REASONS: ([^|\n<]*[^|\s<])")
ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
SAID = re.compile(r'=>\s*\\?"(Included|Excluded|Maybe)|ASReview_(relevant|irrelevant)')


def sides(classes: Sequence[Any], sought: Any = None) -> tuple[Any, Any] | None:
    """Return the classes that stand for "include" and "exclude", if that is plain.

    >>> sides(["no", "yes"]), sides(["other", "trial"], sought="trial"), sides(["bug", "billing"])
    (('yes', 'no'), ('trial', 'other'), None)
    """
    include = next((it for it in classes if plain(str(it)) in INCLUDE), None) if sought is None else sought
    others = [it for it in classes if it != include]
    exclude = [it for it in others if len(others) == 1 or plain(str(it)) in EXCLUDE] or ["exclude"] * (not others)
    return None if include is None or not exclude else (include, exclude[0])


def noted_in(table: Table) -> list[int]:
    """Return the columns of notes that hold decisions."""
    notes = [column for column, name in enumerate(table.columns) if plain(name) in NOTES]
    return [column for column in notes if any(SAID.search(text) for text in map(as_text, table.cells(column)))]


def opinions_in(cell: Any, is_note: bool) -> set[bool | None]:
    """None is Rayyan's "Maybe"."""
    said = ["".join(it) for it in SAID.findall(as_text(cell))] if is_note else [as_text(cell)]
    known = (word for word in map(plain, said) if word in INCLUDE or word in EXCLUDE or word == "maybe")
    return {None if word == "maybe" else word in INCLUDE for word in known}


def reason_in(cells: Sequence[Any]) -> str | None:
    return next((found[1] for cell in cells if (found := RAYYANS_REASONS.search(as_text(cell)))), None)


def as_notes(notes: Sequence[str], includes: bool, people: Sequence[str], reason: str | None) -> list[str]:
    """Return a record's notes with this decision in place of any other. Rayyan's names stay if they agree with it."""
    said = [found[0] for note in notes if (found := RAYYAN.search(note))]
    if not said or opinions_in(said[0], True) != {includes}:
        word = "Included" if includes else "Excluded"
        said = [
            "RAYYAN-INCLUSION: " + json.dumps(dict.fromkeys(people, word), ensure_ascii=False, separators=(", ", "=>"))
        ]
    own = said[0] + (f" | RAYYAN-EXCLUSION-REASONS: {reason.replace('|', '/')}" if reason and not includes else "")
    kept = [ASREVIEW.sub("", RAYYANS_REASONS.sub("", note)) for note in notes]
    written = [RAYYAN.sub(lambda _: own, note) for note in kept] + [own] * (not any(map(RAYYAN.search, kept)))
    written = [note for note in written if note.strip() not in ("", "<p></p>")]
    return [*written, f"ASReview_{'relevant' if includes else 'irrelevant'}"]
