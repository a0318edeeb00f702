"""Checks on settings, for constructors."""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any

from aal.errors import AalError


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise AalError(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(value)


def number(name: str, value: Any, least: float = 0.0, most: float = math.inf) -> float:
    if not _is_finite(value) or not least <= value <= most:
        span = f"of {least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise AalError(f"{name} must be a number {span}, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    if not _is_finite(value) or value <= 0:
        raise AalError(f"{name} must be a number above 0, not {value!r}.")
    return float(value)


def one_of(name: str, value: Any, options: tuple[str, ...]) -> str:
    if value not in options:
        raise AalError(f"{name} must be one of {', '.join(options)}, not {value!r}.")
    return str(value)


def confidence(name: str, value: Any) -> float:
    if not _is_finite(value) or not 0.5 <= value < 1:
        raise AalError(f"{name} must be a number from 0.5 to just under 1, such as 0.95, not {value!r}.")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise AalError(f"{name} must be true or false, not {value!r}.")
    return value


def sizes(name: str, value: Any) -> list[int]:
    if not isinstance(value, list | tuple) or not value:
        raise AalError(f"{name} must be a list of word counts, such as [10,25,50], not {value!r}.")
    return sorted({whole_number(f"Each of {name}", size) for size in value})


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
