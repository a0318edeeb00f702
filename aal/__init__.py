"""Active learning that gets the best classifier per second of an annotator's attention."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aal.errors import AalError, ConvergenceWarning

if TYPE_CHECKING:
    from aal.api import open, pool_learner, resume, stream_learner
    from aal.classifier import Classifier
    from aal.learners.pool import PoolLearner
    from aal.learners.predictor import Predictor, load_model
    from aal.learners.stream import StreamLearner
    from aal.records import Query

__all__ = [
    "AalError",
    "Classifier",
    "ConvergenceWarning",
    "PoolLearner",
    "Predictor",
    "Query",
    "StreamLearner",
    "load_model",
    "open",
    "pool_learner",
    "resume",
    "stream_learner",
]

# Imported on first use, so that --help does not wait for torch.
_HOMES = {
    "pool_learner": "aal.api",
    "stream_learner": "aal.api",
    "open": "aal.api",
    "resume": "aal.api",
    "Classifier": "aal.classifier",
    "PoolLearner": "aal.learners.pool",
    "StreamLearner": "aal.learners.stream",
    "Predictor": "aal.learners.predictor",
    "load_model": "aal.learners.predictor",
    "Query": "aal.records",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'aal' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
