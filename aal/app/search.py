"""Find the rows that hold some words."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections.abc import Iterator
from itertools import islice, repeat
from typing import Any

import numpy as np

from aal.io.extract import FileItems
from aal.io.table import Table, as_text
from aal.records import Array
from aal.utils.spool import spooled


class TextSearch:
    """It scans a folded copy of each row, which is quick enough without an index, and finds parts of words too."""

    def __init__(self, columns: list[str]) -> None:
        self.columns = columns
        """Those that are searched beside the item."""
        self._texts: list[str] = []
        self._lock = threading.Lock()

    def rows(self, source: FileItems, typed: str) -> Array:
        texts, found = self._folded(source), np.arange(len(source.items))
        for term in sorted(terms_in(typed), key=len, reverse=True):
            among = texts if len(found) == len(texts) else map(texts.__getitem__, found.tolist())
            found = found[np.array([term in text for text in among], bool)[: len(found)]]
        return found

    def _folded(self, source: FileItems) -> list[str]:
        with self._lock:
            start = len(self._texts)
            if start < len(source.items):
                columns = list(map(source.table.find, self.columns))
                rows = islice(source.table.rows, start, None) if columns else repeat([], len(source.items) - start)
                parts = zip(source.items.wholes(start), rows, strict=True)
                texts = (folded("\n".join([whole, *_fields(source.table, columns, row)])) for whole, row in parts)
                self._texts = self._texts + list(texts) if start else spooled(texts)
            return self._texts


def _fields(table: Table, columns: list[int], row: list[Any]) -> Iterator[str]:
    """As the screen shows them."""
    return (f"{table.columns[column]} {as_text(row[column]).strip() or 'missing'}" for column in columns)


def terms_in(typed: str) -> list[str]:
    """
    >>> terms_in('Late "Straße 5" “a b”')
    ['late', 'strasse 5', 'a b']
    """
    return [phrase or word for phrase, word in re.findall(r'["“„]([^"“”]+)["”“]|(\S+)', folded(typed))]


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
