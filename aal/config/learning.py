"""The settings that a workspace learns with, and what is made of them: features, a learner and exports."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import Self

import numpy as np
import torch

from aal.app.coach import Coach
from aal.app.export import Trained, export, export_shares, export_votes
from aal.app.service import Service
from aal.config import stored
from aal.config.assemble import Assembler, pool_settings
from aal.config.settings import Settings
from aal.errors import AalError
from aal.features.pool import Pool
from aal.io.extract import FileItems
from aal.items.base import ItemSet
from aal.learners.clone import Clone
from aal.learners.goal import Goal
from aal.learners.pool import PoolLearner
from aal.learners.random_checks import RandomChecks
from aal.learners.team import Team
from aal.records import Label
from aal.storage.workspace import Workspace

log = logging.getLogger(__name__)

SECONDS_TO_A_HINT, DOWNLOAD_SECONDS, HOLD_SECONDS = 5, 30, 1_800
TRIAL_LABELS = 4
MOST_PHOTOS = 1_000  # That a download from the page encodes.
NO_MODEL = "There is no model to save, because nothing is labelled yet. Label some items first."


class Learning:
    def __init__(self, items: ItemSet, settings: Settings, config_dir: Path | None, multi_label: bool = False) -> None:
        self.assembler = Assembler.for_pool(settings, items.kind, config_dir, multi_label)
        self._pool: Pool | None = None
        self._fitting = threading.Lock()
        torch.set_num_threads(settings.threads)

    @classmethod
    def new(cls, items: ItemSet, words: Sequence[str], config_dir: Path | None, multi_label: bool = False) -> Self:
        stored.refuse_code(words)
        return cls(items, pool_settings(words, config_dir, items.kind), config_dir, multi_label)

    @classmethod
    def of(cls, workspace: Workspace, words: Sequence[str] = (), config_dir: Path | None = None) -> Self:
        """Settings that an earlier aal stored although they never worked give way to those before them."""
        stored.refuse_code(words)
        items, history = workspace.log.items, [*workspace.unproven, workspace.settings]
        while True:
            settings = history.pop()
            own = stored.of_workspace(settings, items.kind, config_dir)
            if not history or cls(items, stored.from_stored(own, config_dir), config_dir)._works_on(workspace):
                return cls(items, stored.changed(own, words, config_dir), config_dir, workspace.source.multi_label)

    def pool_of(self, items: ItemSet) -> Pool:
        """Items are only ever added, so their number tells whether the features are still theirs."""
        with self._fitting:
            if self._pool is None or len(self._pool) != len(items):
                self._pool = self.assembler.pool(items)
            return self._pool

    def try_out(self, source: FileItems, classes: Sequence[Label]) -> None:
        """Have a learner that is then thrown away learn made-up labels, and choose a question."""
        self.assembler.check()
        trial = self.assembler.trial_learner(self.pool_of(items := source.items), classes, source)
        some = np.flatnonzero(items.askable)[1 : TRIAL_LABELS + 1].tolist()
        try:
            for item, label in zip(some, cycle([*trial.classes, "one", "other"][:2])):
                trial.teach(item, [label] if self.assembler.multi_label else label)
            trial.state()
            trial.ask()
        except AalError:
            raise
        except Exception as error:  # The parts may be a user's own.
            raise AalError(f"The learner fails with these settings: {type(error).__name__}: {error}") from error

    def use(self, pool: Pool | None) -> None:
        self._pool = pool

    def checks(self, workspace: Workspace) -> RandomChecks:
        known = [item for item, label in enumerate(workspace.source.labels) if label is not None]
        share, seed = workspace.settings["check_share"], workspace.settings["checks_seed"]
        return RandomChecks(workspace.log.items, share, known, seed, workspace.log.sizes)

    def team(self, workspace: Workspace) -> Team:
        return Team(HOLD_SECONDS, workspace.settings["overlap"])

    def clone(self, workspace: Workspace) -> Clone:
        """Return the student of a workspace that has no pool learner. It waits for no encoder."""
        current = Workspace(workspace.folder, workspace.first)
        estimator = self.assembler.trial_learner(self.pool_of(current.log.items), (), current.source).training.estimator
        return Clone(estimator, estimator.labels_for(current.log.labels, predicting=True))

    def service(self, workspace: Workspace) -> Service:
        team = self.team(workspace)

        def learner_on(pool: Pool) -> PoolLearner:
            return self.assembler.page_learner(pool, workspace.log, self.checks(workspace), team)

        tensorboard = self.assembler.settings.choices["logger"] != "none"
        return Service(workspace, Coach(workspace, team, self.assembler.goal(), self.pool_of, learner_on, tensorboard))

    def trained(self, workspace: Workspace, tunes: bool = False) -> Trained | None:
        """Return None if there is nothing to go by. It waits for the encoder, so that it repeats."""
        labels = workspace.log.labels
        if not (
            labels.targets or labels.suggested or self.assembler.settings.names or any(labels.descriptions.values())
        ):
            return None
        estimator = self.assembler.estimator_on(self.pool_of(workspace.log.items), tunes)
        predictor = estimator.predictor(estimator.labels_for(labels, predicting=True), said=labels)
        return Trained(predictor, estimator) if estimator.has_evidence else None

    def too_slow(self, workspace: Workspace, seconds: float) -> str | None:
        """Encode for so long. If that is not enough, say so in the words for a download from the page."""
        items, remedy = workspace.log.items, "Download it again later, or use aal export, which waits."
        if items.kind == "photo" and len(items) > MOST_PHOTOS and not self.assembler.goal().reads_all:
            return f"Encoding {len(items):,} photos takes long. To wait for it, use aal export."
        encoding = self.pool_of(items).encoding
        if encoding and not encoding.wait(list(workspace.log.labels.targets), seconds, encoding.exported):
            done = encoding.progress().get("done", 0)
            return f"The encoder has read {done:,} of {encoding.exported:,} documents. {remedy}"
        return None

    def download(self, served: Workspace, what: str, path: Path, only: str | None = None) -> str | None:
        """Read the journal afresh, so that the server need not pause."""
        workspace = Workspace(served.folder, served.first)
        if what == "labels":
            attempt = Attempt(workspace, lambda: self, waits=False)
            notes = export(workspace, path, attempt.guesses, attempt.goal, only=only).notes
            return " ".join([*notes, *[f"The file has no predictions. {attempt.failure}"] * bool(attempt.failure)])
        if what == "shares":
            return export_shares(workspace, path, self.assembler.goal())
        if what == "votes":
            export_votes(workspace, path)
        elif self.pool_of(workspace.log.items).encoding and (reason := self.too_slow(workspace, DOWNLOAD_SECONDS)):
            raise AalError(reason)
        elif trained := self.trained(workspace):
            trained.save(path, what == "light", workspace.folder.name)
        else:
            raise AalError(NO_MODEL)
        return None

    def _works_on(self, workspace: Workspace) -> bool:
        try:
            self.try_out(workspace.source, workspace.log.classes)
        except AalError as error:
            log.warning("The last change of settings never worked, so it is left aside. %s", error)
            return False
        return True


class Attempt:
    """What the model adds to an export. People's labels are written whatever befalls it."""

    def __init__(
        self,
        workspace: Workspace,
        learning: Callable[[], Learning],
        waits: bool,
        guesses: bool = True,
        tunes: bool = False,
    ) -> None:
        self.goal: Goal | None = None
        self.trained: Trained | None = None
        self.guesses: dict[str, list] | None = None
        self.failure: str | None = None
        try:
            self.goal = (made := learning()).assembler.goal()
            if waits and guesses and made.too_slow(workspace, SECONDS_TO_A_HINT):
                log.info("The predictions wait for the encoder. Ctrl-C writes the labels without them.")
            self.failure = None if waits else made.too_slow(workspace, DOWNLOAD_SECONDS)
            self.trained = None if self.failure else made.trained(workspace, tunes)
            self.guesses = self.trained.guesses() if self.trained and guesses else None
        except KeyboardInterrupt:
            self.failure = "You stopped the wait for the model. What is encoded is kept for next time."
        except Exception as error:  # It may be a user's own.
            self.failure = f"The model cannot be made: {error}"
