"""One table of a report."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Sheet:
    title: str
    caption: str
    shown: list[dict[str, str]]
    """Rounded, for people."""
    exact: list[dict[str, Any]]
