"""Checks that any option must pass, built in or your own: `check("strategy", "mine", config_dir="my_conf")`."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from aal import protocols
from aal.config.build import Builder
from aal.config.compose import compose
from aal.config.job import run_job
from aal.config.kinds import is_stream, needs_bins
from aal.config.settings import Settings
from aal.data.splits import Splitter
from aal.experiment.loggers import Logger
from aal.experiment.run_folder import Run
from aal.features.views import views_in
from aal.items.words import count_words
from aal.learners.goal import Goal
from aal.learners.pool import Polish
from aal.learners.predictor import load_model
from aal.oracles.base import Oracle
from aal.records import UNLABELLED, WHOLE
from aal.strategies.pool.state import PoolStrategy
from aal.strategies.stream.state import StreamStrategy

CONTRACTS: dict[str, Any] = {
    "cost": protocols.CostModel,
    "dataset": protocols.DataSource,
    "features": protocols.Featurizer,
    "goal": Goal,
    "logger": Logger,
    "model": protocols.Classifier,
    "neutrality": protocols.Neutrality,
    "oracle": Oracle,
    "polish": Polish,
    "split": Splitter,
    "strategy": (PoolStrategy, StreamStrategy),
}
QUESTIONS = 8


class ConformanceError(AssertionError):
    """An option breaks its contract."""


def check(group: str, option: str, config_dir: str | Path | None = None, overrides: Sequence[str] = ()) -> None:
    """Raise ConformanceError if the option breaks a rule of its group, or spoils a small simulation.

    Args:
        group: The option's group, such as "strategy".
        option: The name of its YAML file, without the suffix.
        config_dir: The folder that holds the group's folder, for an option of your own.
        overrides: Any further settings that the option needs.
    """
    chosen = [f"{group}={option}", *overrides]
    settings = compose(chosen, config_dir)
    component = Builder(settings)(group)
    if group in CONTRACTS:
        _require(
            isinstance(component, CONTRACTS[group]), f"{group}={option} lacks a method or attribute of its protocol"
        )
    if group == "dataset":
        _check_dataset(component)
        return
    if group in RULES:
        RULES[group](component)
    with tempfile.TemporaryDirectory() as scratch:
        data = _small_data(group, component, Path(scratch))
        _check_simulation(compose([*_small_run(group, component), *data, *chosen], config_dir))


def _check_dataset(source: Any) -> None:
    dataset = source.load()
    _require(len(dataset.items) == len(dataset.targets) > 0, "there must be one target for each item")
    outcomes = dataset.classes if dataset.tag_sets is None else dataset.tag_sets
    in_range = (dataset.targets >= UNLABELLED) & (dataset.targets < len(outcomes))
    _require(in_range.all() and len(outcomes) > 1, "targets must index two or more classes")


def _check_model(model: Any) -> None:
    rows = np.array([[0, 3], [3, 0]] * 20, dtype=np.int64 if needs_bins(model) else np.float32)
    targets = torch.tensor([0, 2] * 20)
    for count in (0, 1, len(rows)):
        model.fit(rows[:count], targets[:count], 3)
        found = model.predict_proba(rows)
        _require(found.shape == (len(rows), 3), f"after {count} rows there must be a column for every class")
        _require((found >= 0).all() and np.allclose(found.sum(dim=1), 1, atol=1e-4), "probabilities must sum to 1")
    _require(torch.equal(found.argmax(dim=1), targets), "it must learn two classes that are far apart")


def _check_cost(cost: Any) -> None:
    prices = cost.expected(np.array([0, 1, 10, 100, 100_000]))
    _require(
        prices.shape == (5,) and np.isfinite(prices).all() and (prices > 0).all(), "every size must cost something"
    )


def _check_view(chosen: Any) -> None:
    text = " ".join(f"word{number}." for number in range(100))
    for view in views_in(chosen):
        _require(isinstance(view, protocols.View), "a view needs a name and cut(text, size)")
        _require(view.cut("Too short.", 10) == "Too short.", "a short document must be shown whole")
        _require(view.name == WHOLE or 5 <= count_words(view.cut(text, 10)) <= 15, "a cut must be near its size")


RULES = {"model": _check_model, "cost": _check_cost, "view": _check_view}


def _small_run(group: str, component: Any) -> list[str]:
    small = ["trials=1", "checkpoints=1", "logger=none", "oracle=perfect"]
    small += [] if group == "reader" else ["cost=unit"]
    small += [f"budget={QUESTIONS * 10 if group in ('cost', 'reader') else QUESTIONS}"]
    if group == "features" and "text" not in component.reads:
        small += ["strategy=uncertainty"]
    if group == "polish":
        small += ["features=lsa"]
    if group == "model" and needs_bins(component):
        small += ["strategy=uncertainty"]
    if group == "split":  # A stream takes every kind of split.
        small += ["strategy=stream_random"]
    return small


def _small_data(group: str, component: Any, folder: Path) -> list[str]:
    """Features that read neither documents nor numbers get made-up items of their own kind."""
    if group != "features" or {"text", "table"} & set(component.reads):
        return ["dataset=demo", "dataset.documents=120"]
    lines = ["label,size,shade"] if "mixed" in component.reads else ["label,photo"]
    for number in range(3 * QUESTIONS):
        name, level = ("dark", number) if number % 2 else ("light", 255 - number)
        lines.append(f"{name},{level},{name}ish" if "mixed" in component.reads else f"{name},{number}.png")
        Image.new("L", (32, 24), level).save(folder / f"{number}.png")
    (folder / "rows.csv").write_text("\n".join(lines))
    return ["dataset=file", f"dataset.path='{(folder / 'rows.csv').as_posix()}'"]


def _check_simulation(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch) / name for name in ("first", "second")]
        for folder in folders:
            run_job(settings, folder, plots=False)
        same = all(
            len({(folder / name).read_text() for folder in folders}) == 1 for name in ("queries.csv", "curve.csv")
        )
        _require(
            same, "the same seed must give the same questions and scores: draw only from the rng that is passed in"
        )
        run = Run.read(folders[0])
        (asked,) = run.table("queries.csv", ("item", "size", "seconds"))
        _require(len(asked["item"]) > 0 or is_stream(settings), "it must ask something")
        _require(
            len(set(zip(asked["item"], asked["size"], strict=True))) == len(asked["item"]), "a question is repeated"
        )
        _require(asked["seconds"][:-1].sum() < run.summary["budget"], "only the last question may pass the budget")
        if (folders[0] / "model.aal").exists():
            own = [type(Builder(settings)(group)) for group in ("features", "model")]
            model = load_model(folders[0] / "model.aal", trusted=own)
            items = (
                ["The parcel is late.", ""] if model.kind == "text" else Builder(settings)("dataset").load().items[:2]
            )
            found = model.predict_proba(items)
            _require(np.allclose(found.sum(axis=1), 1, atol=1e-4), "the saved model must give probabilities")


def _require(holds: Any, rule: str) -> None:
    if not holds:
        raise ConformanceError(rule)
