"""Write a model in the format that its file's suffix names."""

from __future__ import annotations

import logging
import operator
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from aal.errors import AalError
from aal.records import Items, take
from aal.storage.saved_model import ONNX, is_onnx, packed_model
from aal.utils.files import atomic_path

if TYPE_CHECKING:
    from aal.learners.predictor import Predictor

log = logging.getLogger(__name__)

TRIED, LEAST_AGREEMENT = 200, 0.9


def save_model(model: Predictor, path: str | PathLike[str], examples: Items | None = None) -> None:
    """ONNX needs the `examples` that the features were fitted on."""
    content = as_bytes(model, path := Path(path).expanduser(), examples)
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def as_bytes(model: Predictor, path: Path, examples: Items | None) -> bytes:
    if not is_onnx(path):
        return packed_model(vars(model))
    from aal.portable.file import as_onnx, runner

    if examples is None:
        raise AalError(f"A {ONNX} file is made with the items at hand. Use aal export, or the learner's own save.")
    if not model.classes:
        raise AalError("There are no classes to predict yet. Tell the learner a label first.")
    content, some = as_onnx(model, examples), take(examples, np.arange(0, len(examples), 1 + len(examples) // TRIED))
    theirs, own = (model.labels_from(it) for it in (runner(content, model)(some), model.predict_proba(some)))
    if (same := sum(map(operator.eq, theirs, own))) < LEAST_AGREEMENT * len(own):
        raise AalError(f"As ONNX, the model would agree with itself on {same} of {len(own)} items. Save a .aal file.")
    if same < len(own):
        log.info(
            "As ONNX, the model gives another label to %d of the %d items that it was tried on.",
            len(own) - same,
            len(own),
        )
    return content
