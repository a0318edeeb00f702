"""One simulation, from settings to a run folder."""

from __future__ import annotations

import logging
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from aal.config.assemble import Assembler, refuse_goal_of_a_pool
from aal.config.build import Builder
from aal.config.kinds import is_stream
from aal.config.settings import Settings
from aal.errors import AalError
from aal.experiment.budget import Budget
from aal.experiment.pool_session import PoolSession, TestFeatures
from aal.experiment.runner import Runner
from aal.experiment.session import Session, TrialData
from aal.experiment.stream_session import StreamSession
from aal.experiment.trials import Trials
from aal.features.pool import Pool
from aal.items.kinds import item_set
from aal.oracles.base import Oracle, experience_of
from aal.oracles.readers import Reader
from aal.strategies.pool.anytime import Anytime

log = logging.getLogger(__name__)

NO_CLOCK = (
    "strategy=%s saves seconds by showing snippets, but here the budget counts labels. Add oracle=calibrated "
    "cost=reading for a simulated reader, or use strategy=recommended."
)


def run_job(composed: Settings, folder: Path, plots: bool = True, request: str | None = None) -> None:
    """`request` goes into the summary, so that a sweep can tell whether this run is the one that it wants."""
    torch.set_num_threads(composed.threads)
    build = Builder(composed)
    for group in ("device", "strategy", "model", "features", "split", "cost", "oracle", "reader"):
        build(group)  # A wrong setting should not have to wait for the data.
    if composed.rate is not None and not is_stream(composed):
        raise AalError("rate is for stream strategies. Set a budget instead, or use strategy=stream_recommended.")
    if is_stream(composed):
        refuse_goal_of_a_pool(composed)
    dataset = build("dataset").load()
    if dataset.suggestions is not None and is_stream(composed):
        raise AalError("A stream takes no suggestions. Leave out dataset.suggest, or use strategy=recommended.")
    assembler = Assembler(composed, dataset.kind, multi_label=dataset.tag_sets is not None)
    settings = assembler.settings
    build = Builder(settings)
    cost, sizes = build("cost"), (settings.limit, settings.test_limit)
    if cost.unit != "seconds" and _is_typed(settings, "reader"):
        raise AalError("reader changes the seconds that a question takes, and cost=unit counts none. Leave one out.")
    if cost.unit == "labels" and isinstance(build("strategy"), Anytime):
        log.warning(NO_CLOCK, settings.choices["strategy"])
    has_own_part = experience_of(build("oracle")) == "own"
    source = Trials(dataset, build("split"), settings.seed, settings.seed_labels, *sizes, has_own_part)
    limits = settings.budget, settings.budget_share, settings.rate, settings.default_seconds
    has_own_end = build("goal").name != "model" and limits[:3] == (None, None, None)
    budget = Budget.open_ended(source, cost) if has_own_end else Budget.of(source, cost.unit, *limits)
    record = settings.tree() | {"request": request, "oracle_has_own_part": has_own_part}
    runner = Runner(source, Sessions(assembler, budget), cost, build("logger"), budget, record, folder)
    with threadpool_limits(settings.threads):
        runner.run(settings.trials, settings.checkpoints, plots)


class Sessions:
    """Starts each trial. Trials on the same split share their features and their oracle."""

    def __init__(self, assembler: Assembler, budget: Budget) -> None:
        self.assembler, self.budget = assembler, budget
        self.oracle: Oracle = Builder(assembler.settings)("oracle")
        self.start = self._stream_session if is_stream(assembler.settings) else self._pool_session
        self.shared: tuple[Pool, TestFeatures] | None = None

    def __call__(self, data: TrialData, trial: int) -> tuple[Session, Oracle, Reader]:
        return self.start(data, trial), self.oracle, Builder(self.assembler.settings, trial)("reader")

    def _stream_session(self, data: TrialData, trial: int) -> Session:
        settings, items = self.assembler.settings, item_set(data.train, data.columns)
        # In seconds, the simulation keeps to the budget. The learner is told how many questions that may buy.
        questions = self.budget.questions(Builder(settings, trial)("cost"), items)
        learner = self.assembler.stream_learner(questions, len(data.order) - len(data.seeds), items.columns, trial)
        if settings.names and items.kind == "text":
            learner.name_classes(data.classes, dict(zip(data.classes, data.spelled_out, strict=False)))
        return StreamSession(learner, data)

    def _pool_session(self, data: TrialData, trial: int) -> Session:
        if data.test is None:
            raise AalError("A pool strategy sees every row at once, so it cannot go in time order. Use split=holdout.")
        if self.shared is None or self.shared[0].items is not data.train:
            self.shared = self.assembler.pool(item_set(data.train, data.columns)), TestFeatures(data.test)
        pool, test = self.shared
        learner = self.assembler.simulated_learner(pool, data.classes, trial)
        if self.assembler.settings.names:
            learner.describe(dict(zip(data.classes, data.spelled_out, strict=False)))
        return PoolSession(
            learner, data, test, _is_typed(self.assembler.settings, "goal") or learner.goal.name != "model"
        )


def _is_typed(settings: Settings, group: str) -> bool:
    return group in (key.partition(".")[0] for key in settings.typed())
