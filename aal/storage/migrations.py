"""Turn what an earlier release stored into today's format, on opening. No other code knows that old formats exist.

| Stored       | Format | What the formats before it lack or do otherwise                                       |
|--------------|--------|---------------------------------------------------------------------------------------|
| Saved model  | 2      | Classes were named by their import paths                                              |
|              | 3      | A student was a `mix`, beside its calibration. The vocabulary was plain text          |
|              | 4      | Nothing told what is unfamiliar, and an encoder ran in torch                          |
| Checkpoint   | 2      | Fewer kinds of event, and several keys came without a new number                      |
|              | 3      | The settings had no format, and a kernel model's factors were kept                    |
|              | 4      | As a workspace before format 8                                                        |
|              | 5      | As a workspace before format 9                                                        |
| Workspace    | 2      | Only the overrides were kept, which conf_1.json gives their meaning                   |
|              | 3 to 5 | Fewer kinds of event, item and label                                                  |
|              | 6      | The settings had no format                                                            |
|              | 7      | No feed, no entry 0, and the checks of goal=finish had no weights                     |
|              | 8      | No language model's replies, and no draws of goal=share                               |
|              | 9      | No merged papers, reasons or highlights. A text kept NA, and its pieces as JSON       |
| Run folder   | 2      | Settings came without a new number, and `request` was a digest of that release's conf/ |
"""

from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from aal.annotations.events import Entry
from aal.protocols import Predicts, State
from aal.records import ENCODER, TERMS, WORDS, Array, Kind
from aal.storage.codec import built, class_of, pack, unpack
from aal.storage.tags import TAGS
from aal.utils.digests import digests

if TYPE_CHECKING:
    from torch import Tensor

# Saved models

PATHS_OF_FORMAT_1 = {
    "aal.features.bins.Bins": "bins",
    "aal.features.chain.Chain": "chain",
    "aal.features.encoder.Encoder": "encoder",
    "aal.features.tfidf.Lsa": "lsa",
    "aal.features.tfidf.LsaWithTerms": "lsa_with_terms",
    "aal.features.ngrams.Ngrams": "ngrams",
    "aal.features.numeric.Numeric": "numeric",
    "aal.features.tfidf.Tfidf": "tfidf",
    "aal.models.logistic.L1Logistic": "l1_logistic",
    "aal.models.logistic.L2Logistic": "l2_logistic",
    "aal.models.network.LightningClassifier": "lightning",
    "aal.models.mlp.Mlp": "mlp",
    "aal.models.naive_bayes.NaiveBayes": "naive_bayes",
    "aal.models.scikit.ScikitClassifier": "scikit",
    "aal.models.self_trained.SelfTrained": "self_trained",
    "aal.models.trees.Trees": "trees",
}


def saved_model(state: State) -> State:
    if state["format"] >= 3:
        return state
    model, words_alone, order = state["model"], state.get("words_alone"), None
    if isinstance(model, Reordered):
        model, words_alone, order = model.model, words_alone and words_alone.model, model.order
    scale, smoothing = state.get("calibration") or (1.0, 0.0)
    calibration = _module("temperature", scale=scale, smoothing=smoothing)
    if isinstance(model, Mix):
        cuts = np.zeros(0) if state.get("thresholds") is None else state["thresholds"]
        cuts = cuts[np.argsort(order)] if order and len(cuts) else cuts
        model = model.stack(calibration, cuts, words_alone and words_alone.stack(calibration, cuts))
    elif (scale, smoothing) != (1, 0):
        model = built("calibrated", {"model": model, "calibration": calibration})
    facts = {key: state[key] for key in ("features", "classes", "kind", "columns", "width")}
    return facts | {"model": model, "numeric": state.get("numeric", ()), "order": order}


def part(stored: State) -> Any:
    """Return one of aal's own classes as it is today, if that is stored in an old way, and otherwise what was given."""
    if (path := stored.get("$class")) in PATHS_OF_FORMAT_1:
        stored = {"$tag": PATHS_OF_FORMAT_1[path], "version": 1, "state": stored["state"]}
    if "$tag" not in stored:
        return stored
    tag, version, state = stored["$tag"], stored["version"], stored["state"]
    if tag in TAGS and version >= TAGS[tag].version:
        return stored
    match tag:
        case "l1_logistic" | "l2_logistic":
            return _module(tag, {"C": state["C"]}, **state["buffers"])
        case "naive_bayes":
            facts = {"categories": state["buffers"]["counts"].shape[2], "alpha": state["alpha"]}
            return _module(tag, facts, **state["buffers"])
        case "scikit":
            return _module(tag, state)
        case "kernel" | "tag_kernel":
            return _kernel(state)
        case "one_per_tag":
            return _module("adapter", {"models": state["models"], "multi_label": True})
        case "mix" | "tag_mix":
            return Mix(**state, multi_label=tag == "tag_mix")
        case "reordered":
            return Reordered(**state)
        case "sentence_model":
            return built(tag, state | {"quick": False})
        case "lsa_with_terms":
            return built("reader", {"words": state["lsa"]})
        case "ngrams":
            return built(tag, state | {"stems": digests(state["stems"])})
        case "characters":
            return built(tag, {"grams": digests(state["grams"])})
        case "fields":
            for column in (column for column in state["columns"].values() if "categories" in column):
                column["categories"] = digests(column["categories"])
            return built(tag, state)
        case "numeric":
            reach = np.full(len(state["mean"]), 1e6)
            return built(tag, {"is_sparse": False, "lowest": -reach, "highest": reach} | state)
        case "encoder" | "lsa" | "tfidf" | "mlp":
            return built(tag, {"model": None, "directed": None, "characters": None, "training": ()} | state)
    return stored


@dataclass(frozen=True)
class Reordered:
    model: Any
    order: list[int]


@dataclass(frozen=True)
class Mix:
    """A sum of logits: linear ones by feature view, and models', each with its view and a weight for each class."""

    bias: Array
    linear: dict[str, Array]
    models: list[tuple[str, Any, Array]]
    multi_label: bool

    def stack(self, calibration: Any, cuts: Array, words_alone: Any = None) -> Any:
        def adapted(model: Any) -> Any:
            return model if self.multi_label else _module("adapter", {"models": [model], "multi_label": False})

        ones = np.ones(len(self.bias))
        parts = [(view, _module("linear", weight=weight), ones) for view, weight in self.linear.items()]
        parts += [(view, adapted(model), weight) for view, model, weight in self.models]
        members = {
            f"{number}/{view}": _module("on_view", {"view": view}, {"model": model}, scale=1.0, shift=0.0)
            for number, (view, model, _) in enumerate(parts)
        }
        own = {
            "members": _module("members", {}, members),
            "combiner": _module("combiner", weight=np.array([weight for *_, weight in parts]), bias=self.bias),
            "optimism": class_of("optimism")(),
            "calibration": calibration,
            "thresholds": _module("thresholds", cuts=cuts),
        }
        has_encoder = any(view == ENCODER for view, *_ in parts)
        own |= {"words_alone": words_alone} if words_alone and has_encoder else {}
        return _module("stacking", {"multi_label": self.multi_label}, own)


@dataclass(frozen=True)
class SelfTrainedOfFormat1:
    """A model mixed with naive Bayes among the classes `seen`. The others keep its probabilities, as no stack's do."""

    student: Predicts
    seen: Array
    weight: Array
    bias: Array
    mix: float

    def predict_proba(self, views: Any) -> Tensor:
        probabilities = self.student.predict_proba(views[WORDS]).clone()
        among_seen, words = (
            probabilities[:, self.seen],
            probabilities.new_tensor(views[TERMS] @ self.weight + self.bias),
        )
        mixed = ((1 - self.mix) * (among_seen + 1e-6).log() + self.mix * words).softmax(dim=1)
        probabilities[:, self.seen] = mixed * among_seen.sum(dim=1, keepdim=True)
        return probabilities

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


@dataclass(frozen=True)
class LogisticKernelOfFormat2:
    """Above 3,000 labels, the kernel model gave features to a logistic regression."""

    kernel: Any
    logistic: Predicts

    def predict_proba(self, features: Any) -> Tensor:
        return self.logistic.predict_proba(self.kernel.logits(features))

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)


def _kernel(state: State) -> Any:
    facts = unpack(state["_extra_state"].tobytes())
    arrays = {name: state[name] for name in ("values", "columns", "starts", "weight")}
    kernel = _module("kernel", {"width": facts["width"]}, sharpness=0.75 / facts["spread"], **arrays)
    if not facts["is_logistic"]:
        return kernel
    own = {name.removeprefix("logistic."): array for name, array in state.items() if name.startswith("logistic.")}
    return LogisticKernelOfFormat2(kernel, built("l2_logistic", own))


def _module(tag: str, facts: State | None = None, parts: State | None = None, **arrays: Any) -> Any:
    """Build a torch module from its plain attributes, its submodules and its tensors."""
    facts = (facts or {}) | ({} if parts is None else {"parts": {name: type(it) for name, it in parts.items()}})
    state = {name: np.asarray(array) for name, array in arrays.items()}
    for name, module in (parts or {}).items():
        state |= {f"{name}.{key}": array for key, array in module.state().items()}
    return built(tag, state | {"_extra_state": np.frombuffer(pack(facts), np.uint8)})


# Checkpoints


def checkpoint(state: State) -> State:
    if state["format"] >= 3:
        return state
    later: State = {"was_given_classes": False, "multi_label": False, "descriptions": {}, "columns": ()}
    state = later | state
    if "annotator" in (strategy := state["strategy"] or {}) or "beta" in strategy:
        state["strategy"] = {"view": (0, 0), "recent": ()} | strategy
    if state["checkpoint"] == "pool":
        kind = state["items"]["kind"] = kind_of_items(state["items"].get("kind"), state["items"]["values"])
        state["student"] |= {"model": _unless_kernel(state["student"]["model"]), "labels": state["student"]["lesson"]}
    else:
        later = {"kind": "table", "filled": state["columns"], "fitted": None, "seen": len(state["sample"]), "start": 0}
        state = later | state | {"model": _unless_kernel(state["model"])}
        kind = state["kind"]
    return state | {"settings": learner_settings(state["settings"], kind)}


def _unless_kernel(snapshot: State | None) -> State | None:
    """A kernel model is fitted again."""
    return None if "logistic.weight" in (snapshot or ()) else snapshot


# Workspaces

CONF_1 = Path(__file__).with_name("conf_1.json")
"""The conf/ of workspace format 1, file by file. Never change it."""
LATER_SETTINGS = {"overlap": 0.0, "show": [], "suggest": None, "checks_seed": 0, "reader": 1, "inputs": []}
LATER_SETTINGS |= {"highlight": []}
SOLVER_KEYS = ("solver", "tolerance", "max_steps")


def journal(entries: list[Entry]) -> list[Entry]:
    first, *later = entries
    return [replace(first, body=LATER_SETTINGS | first.body), *events(later)]


def events(entries: list[Entry]) -> list[Entry]:
    """Format 1 also kept the checks' predictions, which a review now works out."""
    return [entry for entry in entries if entry.kind != "score"]


def rows_on_disk(kept: State) -> State:
    return {"tidies": False} | kept


def documents(stored: State, first_items: Any) -> State:
    return {"style": {}, "multi_label": False} | stored | {"kind": kind_of_items(stored.get("kind"), first_items)}


def kind_of_items(stored: Kind | None, values: Any) -> Kind:
    return stored or ("text" if not isinstance(values, dict) and isinstance(values[0], str) else "table")


def workspace_learner(
    settings: State,
    kind: Kind,
    compose: Callable[[Sequence[str], Path], State],
    unused: Callable[[State], Collection[str]],
) -> State:
    """Return the learner's settings, given a workspace's.

    `compose` returns, as they are stored, those that some overrides come to under a conf/ with strategy=recommended.
    `unused` returns the overrides that such settings would now refuse, which format 1 passed over.
    """
    if "learner" in settings:
        return learner_settings(settings["learner"], kind)
    with tempfile.TemporaryDirectory() as conf:
        for name, text in json.loads(CONF_1.read_text(encoding="utf-8")).items():
            (path := Path(conf) / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        stored, ignored = compose(settings["overrides"], Path(conf)), []
    if stored["choices"]["strategy"] == "recommended":
        # It had an annotator model of its own, and took from `cost` only whether length is free.
        own = {"neutrality": ("size_curve", {}), "cost": ("learned", {"per_question": 5.0, "per_word": 0.123})}
        ignored = ["neutrality"] if stored["choices"]["cost"] == "unit" else ["neutrality", "cost"]
        for group in ignored:
            stored["choices"][group], stored[group] = own[group]
    stored = learner_settings({key: value for key, value in stored.items() if key != "format"}, kind)
    dropped = unused(stored)
    return stored | {"overrides": [it for it in stored["overrides"] if it not in dropped and _group(it) not in ignored]}


def learner_settings(stored: State, kind: Kind) -> State:
    if "format" in stored:
        return stored
    later: State = {"names": False, "check_share": 0.0, "test_limit": None, "calibrate": False}
    stored = later | {"reader": {}, "goal": {}} | stored | {"format": 2}
    choices = stored["choices"] = dict(stored["choices"])
    choices |= {"reader": choices.get("reader") or "expected", "goal": choices.get("goal") or "model"}
    stand_ins, keys = stored.pop("stand_ins", {}), [word.partition("=")[0].lstrip("+") for word in stored["overrides"]]
    if choices["model"] == "kernel" and kind in ("table", "mixed") and "model" not in keys:
        typed = {key: value for key, value in stored["model"].items() if f"model.{key}" in keys}
        choices["model"], stored["model"] = "l2_logistic", stand_ins["l2_logistic"] | typed
    if choices["model"] == "kernel":
        stored["model"] = {key: value for key, value in stored["model"].items() if key not in SOLVER_KEYS}
        pairs = zip(stored["overrides"], keys, strict=True)
        stored["overrides"] = [word for word, key in pairs if key.removeprefix("model.") not in SOLVER_KEYS]
    return stored


def _group(override: str) -> str:
    return override.partition("=")[0].lstrip("+~").partition(".")[0]


# Run folders

LATER_KEYS: dict[str, State] = {
    "aal.features.bins.Bins": {"tails": False},
    "aal.features.tfidf.Lsa": {"short": 0},
    "aal.models.logistic.L1Logistic": {"solver": "auto"},
    "aal.models.logistic.L2Logistic": {"solver": "auto"},
    "aal.strategies.stream.baselines.FixedMix": {"exploration": "novelty"},
}


def run_summary(summary: State) -> State:
    """Add what runs did before each setting existed. `calibrate` changes nothing that they measured."""
    if summary["format"] >= 2:
        return summary
    own = summary["settings"]
    later = {"names": False, "check_share": 0.0, "oracle_has_own_part": False, "calibrate": True, "reader": {}}
    settings = later | {"goal": {"margin": 0.05}} | own | {"request": None}
    settings["choices"] = {"reader": "expected", "goal": "model"} | own["choices"]
    for key, value in settings.items():
        if isinstance(value, dict) and key != "reducer":
            settings[key] = LATER_KEYS.get(value.get("_target_", ""), {}) | value
    if settings["choices"]["oracle"] == "reluctant":
        settings["oracle"].setdefault("as_published", True)
    if settings["choices"]["strategy"] == "recommended" and "names" not in own:  # It had this built in.
        settings["choices"]["neutrality"] = "size_curve"
        settings["neutrality"] = {"_target_": "aal.models.neutrality.SizeCurve"}
    return summary | {"settings": settings}
