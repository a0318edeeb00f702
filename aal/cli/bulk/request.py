"""What is asked of `aal predict`, in a form that can be sent to another process."""

from __future__ import annotations

import pkgutil
import sys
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

    def model(self) -> Predictor:
        return load_model(self.model_file, list(map(_imported, self.trusted)))


def _imported(name: str) -> type:
    sys.path.append(str(Path.cwd()))
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise AalError(f"Cannot import {name} ({error}). Add its folder to PYTHONPATH.") from error
