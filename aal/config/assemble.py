"""Put learners together from settings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, Self

from aal.annotations.event_log import EventLog
from aal.config.build import Builder
from aal.config.compose import compose_tree, pool_defaults, use_config_dir
from aal.config.kinds import for_kind, is_stream, likely_kind
from aal.config.settings import Settings
from aal.config.stored import to_stored
from aal.errors import AalError
from aal.experiment.slow_core import SlowCore
from aal.features.chain import Chain
from aal.features.pool import Pool
from aal.features.pretrained import Pretrained
from aal.io.extract import FileItems
from aal.items.base import ItemSet
from aal.learners.budget import BudgetManager
from aal.learners.estimator import PoolEstimator, Student
from aal.learners.finetuning import Finetuning
from aal.learners.goal import Goal
from aal.learners.pace import ByAnswers, Pace, ReadyOrAll, WhatIsReady
from aal.learners.pool import PoolLearner
from aal.learners.random_checks import RandomChecks
from aal.learners.stream import Parts, StreamLearner
from aal.learners.team import Team
from aal.learners.training import BackgroundTraining, Training
from aal.models.stacking import StackingClassifier
from aal.protocols import State
from aal.records import Kind, Label
from aal.storage.checkpoint import Origin
from aal.strategies.pool.state import PoolStrategy
from aal.utils.randomness import Generators


def pool_settings(overrides: Sequence[str], config_dir: str | Path | None = None, kind: Kind = "text") -> Settings:
    return Settings.of(compose_tree(overrides, config_dir, pool_defaults(overrides, kind)))


def stream_settings(overrides: Sequence[str], config_dir: str | Path | None = None) -> Settings:
    return Settings.of(compose_tree(overrides, config_dir, ["strategy=stream_recommended"]))


def refuse_goal_of_a_pool(settings: Settings) -> None:
    if (goal := settings.choices.get("goal", "model")) != "model":
        raise AalError(f"goal={goal} needs a pool. Use aal.pool_learner, or strategy=recommended.")


@dataclass(frozen=True)
class Assembler:
    """Makes the learners of one configuration, for one kind of item."""

    composed: Settings
    kind: Kind
    config_dir: str | Path | None = None
    multi_label: bool = False
    estimator: Any = None
    """A scikit-learn classifier, which takes the forest's place in model=forest."""

    @classmethod
    def for_pool(
        cls, settings: Settings, kind: Kind, config_dir: str | Path | None = None, multi_label: bool = False
    ) -> Self:
        if is_stream(settings):
            name = settings.choices["strategy"]
            raise AalError(f"strategy={name} is for streams. Use strategy=recommended, or aal.stream_learner.")
        return cls(settings, kind, config_dir and use_config_dir(config_dir), multi_label)

    @classmethod
    def for_stream(cls, settings: Settings, config_dir: str | Path | None = None) -> Self:
        if not is_stream(settings):
            name = settings.choices["strategy"]
            raise AalError(f"strategy={name} needs a pool. Use strategy=stream_recommended, or aal.pool_learner.")
        refuse_goal_of_a_pool(settings)
        return cls(settings, likely_kind(settings), config_dir and use_config_dir(config_dir))

    @cached_property
    def settings(self) -> Settings:
        return for_kind(self._with_estimator, self.kind, self.multi_label)

    @cached_property
    def stored(self) -> State:
        own = {} if self.estimator is None else {"estimator": type(self.estimator).__name__}
        return to_stored(self.composed, self.config_dir) | own

    @property
    def in_short(self) -> str:
        """What a stream's items turn out to be settles its features and its model, so it names only the typed."""
        groups = ["strategy"] if is_stream(self.composed) else ["goal", "strategy", "features", "model"]
        chosen = {group: self.settings.choices.get(group) for group in groups}
        chosen |= {key: value for key, _, value in (word.partition("=") for word in self.composed.overrides)}
        chosen |= {} if self.estimator is None else {"model": type(self.estimator).__name__}
        return " ".join(f"{key}={value}" for key, value in chosen.items())

    @property
    def _with_estimator(self) -> Settings:
        if self.estimator is None:
            return self.composed
        model = self.composed.components["model"] | {"estimator": self.estimator}
        return replace(self.composed, components=self.composed.components | {"model": model})

    def check(self) -> None:
        """Build each part, which checks its settings, without waiting for the features."""
        build = Builder(self.settings)
        for group in ("features", "model", "strategy", "polish", "goal"):
            build(group)

    def goal(self) -> Goal:
        return Builder(self.settings)("goal")

    def pool(self, items: ItemSet) -> Pool:
        build = Builder(self.settings)
        pool = Pool(items, Chain(build.reducer(), build("features")) if self.settings.reducer else build("features"))
        if items.kind == "photo" and self.goal().reads_all:
            _ = pool.all_rows  # Now, with a progress bar, since photos have no quick features to go by meanwhile.
        return pool

    def estimator_on(self, pool: Pool, tunes: bool = False) -> PoolEstimator:
        """One that waits for the encoder, as an export must. With `tunes` it trains that, as model=finetuned does."""
        estimator = _estimator(build := Builder(self.settings), pool, Pace())
        if tunes and estimator.finetuning is None:
            estimator.finetuning = Finetuning(precision=build("device").precision)
        return estimator

    def pool_learner(self, pool: Pool, classes: Iterable[Label] = (), log: EventLog | None = None) -> PoolLearner:
        """It has random checks only if they are asked for."""
        build, share = Builder(self.settings), self.settings.check_share * ("check_share" in self.settings.typed())
        training = Training(_estimator(build, pool, self._unless_reading_all(ByAnswers())), runs_ahead=True)
        parts = log or EventLog(pool.item_set, self.multi_label), training, *self._choosers(build)
        return PoolLearner(*parts, classes, self.settings.batch_size, RandomChecks(pool.item_set, share))

    def simulated_learner(self, pool: Pool, classes: Iterable[Label], trial: int = 0) -> PoolLearner:
        build, checks = Builder(self.settings, trial), RandomChecks(pool.item_set, self.settings.check_share, (), trial)
        training = Training(_estimator(build, pool, self._unless_reading_all(SlowCore())))
        parts = EventLog(pool.item_set, self.multi_label), training, *self._choosers(build)
        return PoolLearner(*parts, classes, self.settings.batch_size, checks)

    def page_learner(self, pool: Pool, log: EventLog, checks: RandomChecks, team: Team) -> PoolLearner:
        """The same learner, for people who must not be kept waiting."""
        build = Builder(self.settings)
        parts = log, BackgroundTraining(_estimator(build, pool, WhatIsReady())), *self._choosers(build)
        return PoolLearner(*parts, (), self.settings.batch_size, checks, team, reviews_itself=False)

    def opened_learner(self, pool: Pool, log: EventLog, checks: RandomChecks, team: Team) -> PoolLearner:
        """A workspace's, for a script. Its predictions wait for the encoder, and so are the export's."""
        build = Builder(self.settings)
        parts = log, Training(_estimator(build, pool, ReadyOrAll()), runs_ahead=True), *self._choosers(build)
        return PoolLearner(*parts, (), self.settings.batch_size, checks, team)

    def frame_of(self, learner: PoolLearner) -> Any:
        from aal.config import notebook

        return notebook.frame_of(learner)

    def serve(self, learner: PoolLearner, folder: Any, port: int | None, browser: bool) -> None:
        from aal.config import notebook

        notebook.serve(learner, self, folder and Path(folder).expanduser(), port, browser)

    def trial_learner(self, pool: Pool, classes: Iterable[Label], source: FileItems) -> PoolLearner:
        """One to throw away, which waits for no encoder."""
        build, log = Builder(self.settings), EventLog(pool.item_set, self.multi_label)
        training, log.column = Training(_estimator(build, pool, WhatIsReady())), source.column
        return PoolLearner(log, training, *self._choosers(build), classes, reviews_itself=False)

    def stream_learner(
        self, budget: float | None, length: int | None = None, columns: tuple[str, ...] = (), trial: int = 0
    ) -> StreamLearner:
        build, stream = Builder(self.settings, trial), self.settings.stream
        rng, strategy = build.generators("pacer"), build("strategy")
        manager = BudgetManager(
            rng,
            budget,
            self.settings.rate,
            length,
            stream.random_share,
            getattr(strategy, "threshold_gives_way", False),
        )
        parts_for = partial(_stream_parts, self._with_estimator, build.generators)
        parts = parts_for(self.kind), parts_for, strategy, manager, Origin(self, build.generators)
        return StreamLearner(*parts, stream.warm_up, stream.memory, stream.half_life, stream.drift, columns)

    def _unless_reading_all(self, pace: Pace) -> Pace:
        return Pace() if self.goal().reads_all else pace

    def _choosers(self, build: Builder) -> tuple[PoolStrategy, Goal, Origin]:
        return build("strategy"), build("goal"), Origin(self, build.generators)


def _estimator(build: Builder, pool: Pool, pace: Pace) -> PoolEstimator:
    settings, model = build.settings, build("model")
    student = Student(
        new_model=lambda: Builder(settings)("model"),
        new_stack=_stack(settings),
        polish=build("polish"),
        reads_names=settings.names,
        calibrates=settings.calibrate,
    )
    return PoolEstimator(pool, student, pace, model)


def _stack(settings: Settings) -> Callable[[], StackingClassifier]:
    @cache
    def unfitted() -> StackingClassifier:
        if isinstance(model := Builder(settings)("model"), StackingClassifier):
            return model
        return Builder(settings).option("model", "stacking").around(model)

    return lambda: deepcopy(unfitted())


def _stream_parts(composed: Settings, generators: Generators, kind: Kind) -> Parts:
    build = Builder(for_kind(composed, kind), generators=generators)
    settings, features = build.settings, build("features")
    if settings.reducer:
        reducer = build.reducer()
        reducer = reducer.for_stream() if isinstance(reducer, Pretrained) else reducer
        # Standardising would give a document's faintest direction the weight of its strongest.
        features = Chain(reducer, features) if settings.choices["features"] != "numeric" else reducer
    return Parts(kind, features, build("model"), settings.names)
