"""One simulation, from settings to a run folder."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from aal.config.assemble import make_pool, make_pool_learner, make_stream_learner
from aal.config.build import Builder
from aal.config.compose import Settings
from aal.config.pairing import is_stream, paired
from aal.errors import AalError
from aal.experiment.pool_session import PoolSession, TestFeatures
from aal.experiment.runner import Runner
from aal.experiment.session import Session, TrialData
from aal.experiment.stream_session import Stream, StreamSession
from aal.experiment.trials import Trials
from aal.features.pool import Pool
from aal.features.words import count_words
from aal.oracles.base import Oracle


def run_job(settings: Settings, folder: Path, plots: bool = True) -> None:
    torch.set_num_threads(settings["threads"])
    build = Builder(settings)
    for group in ("device", "strategy", "model", "features", "split", "cost", "oracle"):
        build(group)  # A wrong setting should not have to wait for the data.
    dataset = build("dataset").load()
    settings = paired(settings, dataset.kind)
    build = Builder(settings)
    source = Trials(dataset, build("split"), settings["seed"], settings["seed_labels"], settings["limit"])
    cost = build("cost")
    budget, expected = _budget(settings, source, cost.unit)
    runner = Runner(source, Sessions(settings, budget), cost, build("logger"), budget, expected, settings, folder)
    with threadpool_limits(settings["threads"]):
        runner.run(plots)


def _budget(settings: Settings, source: Trials, unit: str) -> tuple[float, float]:
    """Return the budget, and what a trial is likely to spend."""
    budget, share, rate = settings["budget"], settings["budget_share"], settings["rate"]
    if share is not None:
        if unit != "labels" or budget is not None:
            raise AalError("budget_share counts labels. Use it with cost=unit, and without budget.")
        budget = math.ceil(share * len(source.draw(0).order))
    if rate is not None:
        if not is_stream(settings):
            raise AalError("rate is for stream strategies. Set a budget instead, or use strategy=stream_recommended.")
        return budget or math.inf, min(budget or math.inf, rate * len(source.draw(0).order))
    default = max(10 * len(source.dataset.classes), 100) if unit == "labels" else settings["default_seconds"]
    return budget or default, budget or default


class Sessions:
    """Starts each trial. Trials on the same split share their features and their oracle."""

    def __init__(self, settings: Settings, budget: float) -> None:
        self.settings, self.budget = settings, budget
        self.oracle: Oracle = Builder(settings)("oracle")
        self.shared: tuple[Pool, TestFeatures] | None = None

    def __call__(self, data: TrialData, trial: int) -> tuple[Session, Oracle]:
        start = self._stream_session if is_stream(self.settings) else self._pool_session
        return start(data, trial), self.oracle

    def _stream_session(self, data: TrialData, trial: int) -> Session:
        build = Builder(self.settings, trial)
        stream = Stream.of(data, build("reducer") if self.settings["reducer"] else None)
        # In seconds, the simulation keeps to the budget. The learner is told how many questions that may buy.
        sizes = np.array([count_words(item) if isinstance(item, str) else 0 for item in data.train[:100]])
        budget = self.budget / float(build("cost").expected(sizes).mean())
        learner = make_stream_learner(
            self.settings, budget, len(stream.order), () if stream.reducer else data.columns, trial
        )
        return StreamSession(learner, data, stream)

    def _pool_session(self, data: TrialData, trial: int) -> Session:
        if data.test is None:
            raise AalError("A pool strategy sees every row at once, so it cannot go in time order. Use split=holdout.")
        if self.shared is None or self.shared[0].items is not data.train:
            self.shared = make_pool(self.settings, data.train, data.columns), TestFeatures(data.test)
        pool, test = self.shared
        return PoolSession(make_pool_learner(self.settings, pool, data.classes, trial), data, test)
