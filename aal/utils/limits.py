"""How much input aal takes. The limits hold within 4 GB of memory, and AAL_MEMORY raises them in proportion."""

from __future__ import annotations

import os
from dataclasses import dataclass

from aal.errors import AalError

GIGABYTES = 4


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    remedy: str = "Split it"

    @property
    def allowed(self) -> int:
        typed = os.environ.get("AAL_MEMORY") or str(GIGABYTES)
        if not typed.isdecimal() or not int(typed):
            raise AalError(f"AAL_MEMORY must be a whole number of gigabytes, such as 16, not {typed!r}.")
        return self.most * int(typed) // GIGABYTES

    def check(self, subject: str, count: int) -> None:
        if count > self.allowed:
            raise AalError(
                f"{subject} has more than {self.allowed:,} {self.unit}, which is the limit. {self.remedy}, or set "
                f"AAL_MEMORY to the gigabytes that aal may use, if that is over {GIGABYTES}."
            )


BYTES = Limit(1 << 30, "bytes unpacked")
ROWS = Limit(5_000_000, "rows")
COLUMNS = Limit(100_000, "columns", "Remove some")
RECORD = Limit(100_000_000, "characters in one row or JSON value", "Write a row a line, as in JSON Lines")
SHEET_TEXTS = Limit(300_000_000, "bytes of text in a workbook", "Save it as CSV")
NUMBERS = Limit(20_000_000, "numbers to learn from", "Use fewer rows or columns")
MIXED_CELLS = Limit(3_000_000, "cells to learn from", "Use fewer rows or columns")
MIXED_CHARACTERS = Limit(200_000_000, "characters in its mixed rows", "Use fewer rows, or only the text with --text")
SIMULATED = Limit(200_000_000, "characters to simulate on", "Simulate on a part of it")
RANKED = Limit(40_000_000, "words for goal=find to rank")
ADDED = Limit(200_000_000, "characters to add to a workspace", "Start a workspace from the whole file")
