"""Put learners together from settings."""

from __future__ import annotations

from collections.abc import Iterable

from aal.config.build import Builder
from aal.config.compose import Settings
from aal.config.pairing import is_stream
from aal.errors import AalError
from aal.features.pool import Pool
from aal.learners.pool import PoolLearner
from aal.records import Items, Label


def make_pool(settings: Settings, items: Items, columns: tuple[str, ...] = ()) -> Pool:
    return Pool(items, Builder(settings)("features"), columns)


def make_pool_learner(settings: Settings, pool: Pool, classes: Iterable[Label], trial: int = 0) -> PoolLearner:
    build = Builder(settings, trial)
    return PoolLearner(pool, build("model"), build("strategy"), classes, settings["batch_size"], build("polish"))


def require_pool_strategy(settings: Settings) -> None:
    if is_stream(settings):
        name = settings["choices"]["strategy"]
        raise AalError(f"strategy={name} is for streams. Use strategy=recommended, or aal.stream_learner.")
