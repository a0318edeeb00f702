"""Say in plain words what differs between the runs of a comparison."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from aal.experiment.report.arms import Arm, Comparison, differing
from aal.experiment.report.recorded import Settings
from aal.experiment.report.sheet import Sheet

ONE_STUDENT = "one_student"
STUDENT = {
    "model": "Model",
    "features": "Features",
    "reducer": "Reduction to a table",
    "polish": "Learning from unlabelled items",
    "names": "Class names used as evidence",
    "stream.warm_up": "Rows that a stream's features are fitted on",
    "stream.memory": "Labels that a stream keeps",
    "stream.half_life": "Half-life of a stream's labels",
    "stream.drift": "Evidence of drift at which labels are dropped",
}
OTHER = {
    "sees": "What the strategy sees",
    "strategy": "Strategy",
    "strategy.subsample": "Candidates scored for each question",
    "view": "Part of a document shown",
    "neutrality": "Forecast of “can’t tell”",
    "check_share": "Share of questions spent on random checks",
    "stream.random_share": "Share of a stream's questions asked at random",
    "batch_size": "Questions between refits",
    "seed_labels": "Free labels at the start",
    "budget": "Budget",
    "rate": "Share of a stream to ask about",
    "goal": "Goal",
    "oracle": "Simulated annotator",
    "oracle_has_own_part": "Test part halved, to train the annotator",
    "dataset.answers": "Column of recorded answers",
    "dataset.suggest": "Another model's labels",
    "cost": "Cost of a question",
    "reader": "Annotator's pace",
    "calibrate": "Probabilities calibrated",
    "checkpoints": "Points on a curve",
    "device": "Device",
}
MEANINGS = {
    "model": {
        "l1_logistic": "L1 logistic regression",
        "l2_logistic": "L2 logistic regression",
        "kernel": "least squares with a Gaussian kernel",
        "stacking": "a stack of base models",
        "finetuned": "a stack of base models, on a fine-tuned encoder",
        "naive_bayes": "naive Bayes",
        "forest": "a random forest",
        "mlp": "a small neural network",
    },
    "features": {
        "ngrams": "word n-grams",
        "lsa": "the main directions of TF-IDF",
        "pretrained": "a pretrained encoder with the words",
        "encoder": "a pretrained encoder alone",
        "bins": "binned columns",
        "numeric": "numeric columns",
    },
    "polish": {"none": "no", "self_training": "yes"},
    "view": {
        "first": "its first words",
        "last": "its last words",
        "any": "the strategy's choice",
        "passage": "its most telling sentences",
        "whole": "all",
    },
    "neutrality": {"l1_logistic": "from the words shown", "size_curve": "from the snippet's size"},
}
NO_POLISH = {"polish": "none", "polish._target_": "aal.learners.polish.NoPolish"}
WHOLE_VIEW = {"view": "whole", "view._target_": "aal.features.views.Whole"}
OF_WHOLE_ITEMS = ("aal.strategies.pool.whole.", "aal.strategies.pool.bandits.")
WITHOUT_WORDS = ("numeric", "bins", "fields", "photos")


@dataclass(frozen=True)
class Difference:
    topic: str
    key: str
    """As it is typed; empty where the topic says that already, or it is no setting."""
    values: str
    """Each value, with the runs that have it."""


@dataclass(frozen=True)
class Differences:
    verdict: str
    command: str
    """A sweep that gives the strategies one student, if they need that."""
    found: list[Difference]


def differences(comparison: Comparison) -> Differences | None:
    """Return None for a run on its own."""
    if len(comparison.arms) < 2:
        return None
    in_effect = {arm.label: _in_effect(arm) for arm in comparison.arms}
    values: dict[str, dict[str, list[str]]] = {}
    for label, own in in_effect.items():
        for key, value in differing(own, list(in_effect.values()), among_those_with_it=True).items():
            values.setdefault(key, {}).setdefault(_in_words(key, value), []).append(label)
    values.pop("strategy", None)  # Each run is named after it.
    order = [*STUDENT, *OTHER, ""]
    found = [
        Difference(
            (STUDENT | OTHER).get(_topic(key), "Setting"),
            "" if key in ("sees", "model", "features", "budget", "goal", "device") else key,
            _who_has_which(key, values[key], comparison.arms),
        )
        for key in sorted(values, key=lambda key: order.index(_topic(key)))
    ]
    return Differences(*_verdict(comparison.arms, [key for key in values if _topic(key) in STUDENT]), found)


def every_setting(comparison: Comparison) -> Sheet:
    """Unlike `differences`, it has the keys of options that only some runs chose."""
    settings = {arm.label: _in_effect(arm) for arm in comparison.arms}
    keys = sorted({key for own in settings.values() for key in own} - {"sees"})
    rows = {key: {label: _typed(own[key]) if key in own else "" for label, own in settings.items()} for key in keys}
    shown = [
        {"Setting": key, **row}
        for key, row in rows.items()
        if len(set(row.values())) > 1 and not key.endswith("_partial_") and not _names_an_option(key, rows)
    ]
    return Sheet("Every setting that differs", "A cell is empty where the run has no such setting.", shown, [])


def _who_has_which(key: str, labels: dict[str, list[str]], arms: list[Arm]) -> str:
    """`labels` has the runs for each value. A strategy's name stands for all of its runs."""
    word = f" {key.removeprefix('strategy.')}="
    if len(labels) > 1 and all(word in label for having in labels.values() for label in having):
        return f"{' or '.join(labels)}, as the runs' names say"
    strategy_of = {arm.label: arm.settings["strategy"] for arm in arms}
    parts = []
    for value, having in labels.items():
        split = {strategy for label, strategy in strategy_of.items() if label not in having}
        names = dict.fromkeys(label if strategy_of[label] in split else strategy_of[label] for label in having)
        parts.append(f"{value} for {', '.join(names)}")
    return "; ".join(parts if len(parts) > 1 else [*parts, "not set for the others"])


def _verdict(arms: list[Arm], student_keys: list[str]) -> tuple[str, str]:
    student = "The student is what learns from the answers: the model, its features and their settings."
    if not student_keys:
        return f"All runs have the same student. {student}", ""
    students: dict[str, set[str]] = {}
    for own in map(_in_effect, arms):
        students.setdefault(own["strategy"], set()).add(json.dumps([own.get(key) for key in student_keys]))
    if len({frozenset(own) for own in students.values()}) == 1:
        return f"The runs differ in their student. {student}", ""
    warning = f"The strategies have different students, so a lead may not be the strategy's doing. {student}"
    if all(run.summary["settings"]["choices"].get("experiment") == ONE_STUDENT for arm in arms for run in arm.runs):
        return warning, ""
    return f"{warning} To give them all the same one, run this, with any other settings of yours:", _command(arms)


def _command(arms: list[Arm]) -> str:
    settings = [_in_effect(arm) for arm in arms]
    strategies = ",".join(dict.fromkeys(own["strategy"] for own in settings))
    words = ["aal -m", f"experiment={ONE_STUDENT}", f"dataset={arms[0].dataset}", f"strategy={strategies}"]
    if any(own["model"] == "naive_bayes" for own in settings):
        words.append("model=naive_bayes")  # The second paper's strategies take no other.
    if len({own["sees"] for own in settings if "sees" in own}) > 1:
        words.append("polish=none")  # A stream has no unlabelled items to learn from.
    return " ".join(words)


def _in_effect(arm: Arm) -> Settings:
    """Leave out what the strategy has no use for. Add the checkpoints, by which pooled runs may differ."""
    own, strategy = dict(arm.settings), arm.settings["strategy._target_"]
    own["checkpoints"] = " and ".join(dict.fromkeys(str(run.summary["settings"]["checkpoints"]) for run in arm.runs))
    own["reducer"] = own.get("reducer._target_", "none").rpartition(".")[2].lower()
    is_stream = strategy.startswith("aal.strategies.stream.")
    if is_stream:
        own = _without(own, "polish", "calibrate", "check_share") | NO_POLISH | {"sees": "one item at a time"}
    elif strategy.startswith("aal.strategies.pool."):
        own = _without(own, "stream") | {"sees": "the whole pool"}
    is_own_and_whole = not strategy.startswith("aal.") and all(run.showed_only_whole_items() for run in arm.runs)
    if is_stream or is_own_and_whole or strategy.startswith(OF_WHOLE_ITEMS):
        own = _without(own, "view", "neutrality") | WHOLE_VIEW
    if own["features"] in WITHOUT_WORDS and own["reducer"] == "none":
        own = _without(own, "names", "view", "neutrality")
    return own


def _without(settings: Settings, *groups: str) -> Settings:
    return {key: value for key, value in settings.items() if key.partition(".")[0] not in groups}


def _topic(key: str) -> str:
    return next((topic for topic in (key, key.partition(".")[0]) if topic in STUDENT | OTHER), "")


def _names_an_option(key: str, rows: dict[str, dict[str, str]]) -> bool:
    """Whether it is a group's class, and follows from the name of its option."""
    group, _, rest = key.partition(".")
    if rest != "_target_":
        return False
    pairs = {(rows[group][label], target) for label, target in rows[key].items() if target}
    return len(pairs) == len(dict(pairs))


def _in_words(key: str, value: Any) -> str:
    if value is None:
        return "all" if key == "strategy.subsample" else "not set"
    if isinstance(value, bool):
        return "yes" if value else "no"
    meaning = MEANINGS.get(key, {}).get(str(value))
    return f"{meaning} ({value})" if meaning else _typed(value)


def _typed(value: Any) -> str:
    if isinstance(value, dict) and "_target_" in value:
        return _typed(value["_target_"].rpartition(".")[2])
    if isinstance(value, list):
        return f"[{', '.join(map(_typed, value))}]"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
