"""Put learners together from settings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from aal.config.build import Builder
from aal.config.compose import Settings, compose
from aal.config.pairing import is_stream, paired
from aal.errors import AalError
from aal.experiment.trials import generator
from aal.features.chain import Chain
from aal.features.pool import Pool
from aal.learners.pacing import Pacer
from aal.learners.pool import PoolLearner
from aal.learners.stream import StreamLearner
from aal.records import Items, Kind, Label


def pool_settings(overrides: Sequence[str], kind: Kind, config_dir: str | Path | None = None) -> Settings:
    """Return the settings of a pool learner outside a simulation."""
    settings = compose(["strategy=recommended", *overrides], config_dir)
    if is_stream(settings):
        name = settings["choices"]["strategy"]
        raise AalError(f"strategy={name} is for streams. Use strategy=recommended, or aal.stream_learner.")
    return paired(settings, kind)


def stream_settings(overrides: Sequence[str], config_dir: str | Path | None = None) -> Settings:
    settings = compose(["strategy=stream_recommended", *overrides], config_dir)
    if not is_stream(settings):
        name = settings["choices"]["strategy"]
        raise AalError(f"strategy={name} needs a pool. Use strategy=stream_recommended, or aal.pool_learner.")
    return paired(settings, "table")


def make_pool(settings: Settings, items: Items, columns: tuple[str, ...] = ()) -> Pool:
    build = Builder(settings)
    return Pool(
        items, Chain(build("reducer"), build("features")) if settings["reducer"] else build("features"), columns
    )


def make_pool_learner(settings: Settings, pool: Pool, classes: Iterable[Label], trial: int = 0) -> PoolLearner:
    build = Builder(settings, trial)
    return PoolLearner(pool, build("model"), build("strategy"), classes, settings["batch_size"], build("polish"))


def check_pool_learner(settings: Settings) -> None:
    """Build each part, which checks its settings, without waiting for the features."""
    for group in ("features", "model", "strategy", "polish"):
        Builder(settings)(group)


def make_stream_learner(
    settings: Settings, budget: float | None, length: int | None = None, columns: tuple[str, ...] = (), trial: int = 0
) -> StreamLearner:
    build = Builder(settings, trial)
    pacer = Pacer(
        generator(settings["seed"], trial, "pacer"),
        budget,
        settings["rate"],
        length,
        settings["stream"]["random_share"],
    )
    limits = {key: settings["stream"][key] for key in ("warm_up", "memory", "half_life", "drift")}
    return StreamLearner(build("features"), build("model"), build("strategy"), pacer, columns=columns, **limits)
