"""Run the trials of one simulation, and keep its folder up to date."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from aal.errors import AalError
from aal.experiment.budget import Budget
from aal.experiment.curves import plus_minus, summarised
from aal.experiment.loggers import BUDGET, Logger
from aal.experiment.metrics import ALL_SCORES, RECALL, SCORES, chance_scores
from aal.experiment.report.people import people_behind
from aal.experiment.run_folder import FINAL, clear_run, write_run
from aal.experiment.session import Session, TrialData
from aal.experiment.simulation import Trial, simulate
from aal.experiment.trials import Trials
from aal.oracles.base import Oracle
from aal.oracles.readers import Reader
from aal.protocols import CostModel
from aal.records import Array
from aal.storage.cache import fingerprint
from aal.utils.progress import progress

log = logging.getLogger(__name__)

MOST_RECALLS = 10  # Printed. The summary has them all.


@dataclass
class Runner:
    source: Trials
    start: Callable[[TrialData, int], tuple[Session, Oracle, Reader]]
    """Builds a trial's learner, and returns it with the oracle for the trial's split and the one who takes the time."""
    cost: CostModel
    logger: Logger
    budget: Budget
    settings: dict[str, Any]
    """As the summary and the logger record them."""
    folder: Path
    done: list[Trial] = field(default_factory=list)
    oracle_fits: list[dict[str, Any]] = field(default_factory=list)
    chance: dict[str, float] = field(default_factory=dict)

    @property
    def _limit(self) -> float | None:
        return self.budget.limit if np.isfinite(self.budget.limit) else None

    def run(self, trials: int, checkpoints: int, plots: bool = True) -> None:
        """Run every trial. After an interruption or an error, the folder holds the finished ones."""
        dataset = self.source.dataset
        log.info("%s: %s items, %d classes.", dataset.description, f"{len(dataset.targets):,}", len(dataset.classes))
        choices = self.settings["choices"]
        log.info("The annotator is simulated: oracle=%s, cost=%s.", choices["oracle"], choices["cost"])
        try:
            content = fingerprint(dataset.items, dataset.targets, dataset.classes, dataset.min_words)
            self._run_trials(trials, np.linspace(0, self.budget.expected, checkpoints + 1)[:-1], content)
        finally:
            if self.done:
                self._finish(plots)

    def _run_trials(self, count: int, checkpoints: Array, content: str) -> None:
        prepared_for = None
        for number in range(count):
            data = self.source.draw(number)
            session, oracle, reader = self.start(data, number)
            if data.train is not prepared_for:
                self._prepare(oracle, data)
                prepared_for = data.train
            trial = Trial(number)
            with progress(f"Trial {number + 1} of {count}", self.budget.expected, self.cost.unit) as advance:
                charge = partial(reader.seconds, self.cost)
                simulate(trial, session, data, oracle, charge, self.budget.limit, checkpoints, advance)
            self._note_chance(data)
            if not self.done:
                clear_run(self.folder)
            self.done.append(trial)
            write_run(self.folder, self.done, self._facts(content))
            self.logger.log_trial(self.folder, trial)
            if number == 0:
                self._save_model(session)
            scores = ", ".join(f"{name} {plus_minus([trial.curve[-1][name]])}" for name in self._scores()[:2])
            log.info("Trial %d of %d: %s, from %d labels.", number + 1, count, scores, trial.curve[-1]["labels"])

    def _note_chance(self, data: TrialData) -> None:
        """Splits may differ between trials, so keep the highest."""
        truth = data.memberships(data.test_targets if len(data.test_targets) else data.train_targets)
        for name, value in chance_scores(truth, data.tag_sets is not None).items():
            self.chance[name] = max(value, self.chance.get(name, 0.0))

    def _scores(self) -> list[str]:
        """Return those that this run has."""
        return [name for name in ALL_SCORES if self.done[0].curve[-1][name] is not None] or list(SCORES)

    def _prepare(self, oracle: Oracle, data: TrialData) -> None:
        fit = oracle.prepare(data.knowledge)
        if "cant_tell" in fit and not self.oracle_fits:
            people = people_behind(fit, self.settings["choices"]["dataset"])
            log.info(
                'With C=%g and threshold=%.2f it says "can\'t tell" to %s.\n%s: %s.\n%s',
                *(fit["C"], fit["threshold"], _by_size(fit, "cant_tell")),
                *(people.name, _by_size(fit, "target"), people.source),
            )
        if fit:
            self.oracle_fits.append(fit)

    def _facts(self, content: str) -> dict[str, Any]:
        dataset = self.source.dataset
        return {
            "complete": len(self.done) == self.settings["trials"],
            "unit": self.cost.unit,
            "budget": self._limit,
            "data": {"description": dataset.description, "classes": dataset.classes, "fingerprint": content},
            "chance": self.chance,
            "oracle": self.oracle_fits,
            "settings": self.settings,
        }

    def _save_model(self, session: Session) -> None:
        try:
            session.predictor().save(self.folder / "model.aal")
        except AalError as error:
            log.warning("The model is not saved. %s", error)

    def _plot(self, heading: str) -> None:
        from aal.experiment.plots import plot_curves

        def curves(score: str) -> list[Any]:
            return [np.array([(row["spent"], row[score]) for row in t.curve], dtype=float).T for t in self.done]

        panels = {score: {heading: curves(score)} for score in self._scores()}
        title = f"{self.source.dataset.description}\n{heading}"
        plot_curves(self.folder / "curve.png", panels, self.cost.unit, title, {heading: self._limit})

    def _finish(self, plots: bool) -> None:
        name = self.settings["choices"]["strategy"]
        heading = f"{name}, {len(self.done)} of {self.settings['trials']} trials: mean and 95% interval"
        if plots:
            self._plot(heading)
        self.logger.log_run(self.folder, self.done, self.settings | {BUDGET: self._limit})
        finals = [trial.curve[-1] | trial.outcome for trial in self.done]
        recalls = [key for key in finals[0] if key.startswith(RECALL)]
        hidden = {*ALL_SCORES, *recalls[MOST_RECALLS:]} - {*self._scores()}
        keys = [key for key in (*FINAL, *self.done[0].outcome) if key not in hidden]
        values = {key: [row[key] for row in finals] for key in keys}
        values |= {key: [trial.baselines[key] for trial in self.done] for key in self.done[0].baselines}
        rows = [f"  {key:<18} {summarised(key, values[key], len(self.source.dataset.classes))}" for key in values]
        log.info("\n%s\n%s\nResults are in %s", heading, "\n".join(rows), self.folder)


def _by_size(fit: dict[str, Any], rates: str) -> str:
    return ", ".join(f"{rate:.0%} at {size} words" for size, rate in zip(fit["sizes"], fit[rates], strict=True))
