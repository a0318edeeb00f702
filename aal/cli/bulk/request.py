"""What is asked of `aal predict`, in a form that can be sent to another process."""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from aal.errors import AalError
from aal.io.table import Hints
from aal.learners.predictor import Predictor, load_model


@dataclass(frozen=True)
class Request:
    model_file: Path
    trusted: tuple[str, ...]
    text: str | None
    hints: Hints
    verbatim: bool
    min_confidence: float = 0.0
    explains: bool = False

    def model(self) -> Predictor:
        return load_trusting(self.model_file, self.trusted)


def load_trusting(path: Path, names: Iterable[str], device: str = "cpu") -> Predictor:
    return load_model(path, list(map(_imported, names)), device=device)


def _imported(name: str) -> type:
    sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AalError(f"Cannot import {name} ({error}). Add its folder to PYTHONPATH.") from error
