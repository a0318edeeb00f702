import inspect

import pytest

from aal import conformance
from aal.config.build import target_of
from aal.config.compose import compose
from aal.config.kinds import for_kind
from aal.config.settings import GROUPS, options
from tests.helpers import ROOT

# The real data sets are checked with their files, and a GPU where there is one.
ELSEWHERE = {("dataset", name) for name in options("dataset") if name not in ("demo", "digits")}
ELSEWHERE |= {("device", "cuda"), ("device", "mps"), ("oracle", "recorded")}
EVERY = [(group, option) for group in GROUPS if group != "experiment" for option in options(group)]
NEEDED = {"file": ["dataset.path=x"], "timings": ["cost.seconds={10: 4, 50: 9}"], "find": ["goal.label=bug"]}
SMALLER = {
    "encoder": ["features.max_tokens=12"],
    "pretrained": ["features.max_tokens=12"],
    "photos": ["features.pixels=28"],
    "mlp": ["model.steps=20"],
    "forest": ["model.estimator.n_estimators=5"],
}


@pytest.mark.parametrize("group, option", [pair for pair in EVERY if pair not in ELSEWHERE])
def test_every_option_conforms(group, option):
    conformance.check(group, option, overrides=(SMALLER | NEEDED).get(option, []))


@pytest.mark.parametrize("group, option", EVERY)
def test_yaml_keys_are_constructor_arguments(group, option):
    node = compose([f"{group}={option}", *NEEDED.get(option, [])]).components[group]
    assert node.keys() - {"_target_"} <= inspect.signature(target_of(node, group)).parameters.keys()


def test_the_example_conforms():
    conformance.check("strategy", "short_first", config_dir=ROOT / "docs/example")


@pytest.mark.parametrize(
    "group, body, rule",
    [
        (
            "strategy",
            "def select(self, state, count): return [state.pool.query(random.choice(state.unasked))]",
            "same seed",
        ),
        ("strategy", "def select(self, state, count): return [state.pool.query(0)]", "repeated"),
        ("cost", "unit = 'seconds'\n    def expected(self, sizes): return sizes", "must cost something"),
        ("view", "name = 'mine'\n    def cut(self, text, size): return text", "near its size"),
        ("model", "pass", "lacks a method"),
    ],
)
def test_the_checks_can_fail(tmp_path, group, body, rule):
    module = f"broken_{rule.replace(' ', '_')}"
    (tmp_path / f"{module}.py").write_text(f"import random\nclass Mine:\n    {body}\n")
    (tmp_path / group).mkdir()
    (tmp_path / group / "mine.yaml").write_text(f"_target_: {module}.Mine\n")
    with pytest.raises(conformance.ConformanceError, match=rule):
        conformance.check(group, "mine", config_dir=tmp_path)


def test_the_command_line_wins_over_a_strategys_choices():
    choices = compose(["strategy=feedback", "dataset=thyroid", "model=forest"]).choices
    assert [choices[group] for group in ("dataset", "model", "cost")] == ["thyroid", "forest", "unit"]


def test_a_users_option_takes_the_place_of_a_built_in_one_of_its_name(tmp_path):
    """The released walk-through has users write a strategy called margin."""
    (tmp_path / "strategy").mkdir()
    (tmp_path / "strategy/margin.yaml").write_text("_target_: mine.Margin\ncandidates: 250\n")
    own = compose(["strategy=margin", "strategy.candidates=9"], tmp_path)
    assert own.components["strategy"] == {"_target_": "mine.Margin", "candidates": 9}
    assert compose(["strategy=badge"], tmp_path) == compose(["strategy=badge"])


@pytest.mark.parametrize(
    "typed, model, C", [([], "l2_logistic", 2), (["model.C=7"], "l2_logistic", 7), (["model=kernel"], "kernel", 10)]
)
def test_on_a_table_recommended_has_a_linear_model_unless_the_kernel_is_named(typed, model, C):
    settings = for_kind(compose(["strategy=recommended", *typed]), "table")
    assert (settings.choices["model"], settings.components["model"]["C"]) == (model, C)


@pytest.mark.parametrize("path", ["~/my data/a.csv", r"\\server\share\a.csv", r"C:\Données\a (1).csv", "a,b=${c}.csv"])
def test_a_path_is_taken_as_it_is_typed(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b=${c}.csv").touch()
    settings = compose(["dataset=file", f"dataset.path={path}"])
    assert settings.components["dataset"]["path"] == path and "dataset.path" in settings.typed()
