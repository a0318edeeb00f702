"""Programs that were written against the first release keep working."""

import inspect
import pkgutil

import pytest

from aal import conformance
from tests.helpers import RELEASE_1, read_csv, simulate

OWN = RELEASE_1 / "own"
GROUPS = ["strategy", "model", "features", "dataset", "cost", "view", "neutrality", "oracle", "split", "polish"]

# Each name that the docs gave, with its leading arguments.
SIGNATURES = {
    "aal.pool_learner": "items classes overrides seed",
    "aal.stream_learner": "overrides rate seed",
    "aal.load_model": "path trusted",
    "aal.Query": "item view size text",
    "aal.PoolLearner.ask": "self",
    "aal.PoolLearner.tell": "self query label seconds",
    "aal.PoolLearner.teach": "self item label",
    "aal.PoolLearner.correct": "self item label",
    "aal.PoolLearner.add_class": "self label",
    "aal.StreamLearner.wants": "self row",
    "aal.StreamLearner.tell": "self row label",
    **{f"aal.{kind}.save": "self path" for kind in ("PoolLearner", "StreamLearner", "Predictor")},
    **{
        f"aal.{kind}.{call}": "self items"
        for kind in ("PoolLearner", "Predictor")
        for call in ("predict", "predict_proba")
    },
    **{f"aal.StreamLearner.{call}": "self rows" for call in ("predict", "predict_proba")},
    "aal.conformance.check": "group option config_dir overrides",
    "aal.records.Answer": "label seconds",
    "aal.records.Dataset": "items targets classes description columns is_test min_words",
    "aal.data.splits.Split": "train test",
    "aal.data.splits.Splitter.split": "self dataset seed trial",
    "aal.experiment.loggers.Logger.log_trial": "self folder trial",
    "aal.experiment.loggers.Logger.log_run": "self folder trials settings",
    "aal.experiment.simulation.Trial": "number curve queries diagnostics baselines computing",
    "aal.learners.pool.Polish.__call__": "self state",
    "aal.models.network.LightningClassifier": "module steps batch_size",
    "aal.models.scikit.ScikitClassifier": "estimator",
    "aal.oracles.base.Knowledge": "pool items targets classes",
    "aal.oracles.base.Oracle.prepare": "self knowledge",
    "aal.oracles.base.Oracle.answer": "self query truth",
    "aal.protocols.Classifier.fit": "self features targets classes weights",
    "aal.protocols.CostModel.expected": "self sizes",
    "aal.protocols.DataSource.load": "self",
    "aal.protocols.Featurizer.fit": "self items",
    "aal.protocols.Neutrality.fit": "self features sizes answered",
    "aal.protocols.Storable.from_state": "state",
    "aal.protocols.View.cut": "self text size",
    "aal.strategies.pool.state.PoolState": "pool student classes targets history unasked unanswered",
    "aal.strategies.pool.state.PoolStrategy.select": "self state count",
    "aal.strategies.stream.state.StreamState": "model classes features targets times is_feedback",
    "aal.strategies.stream.state.StreamStrategy.refresh": "self state",
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_documented_name_takes_what_it_took(name):
    parameters, released = inspect.signature(pkgutil.resolve_name(name)).parameters, SIGNATURES[name].split()
    assert list(parameters)[: len(released)] == released
    assert all(added.default is not added.empty for added in list(parameters.values())[len(released) :])


def test_a_run_made_only_of_a_users_options_gives_what_it_gave(tmp_path):
    simulate(tmp_path, *(f"{group}=own" for group in [*GROUPS, "logger"]), "budget=24", config_dir=OWN)
    for name in ("queries.csv", "diagnostics.csv"):
        assert read_csv(tmp_path / name) == read_csv(RELEASE_1 / "own_run" / name)
    for name in ("trial.json", "run.json"):
        assert (tmp_path / name).read_text() == (RELEASE_1 / "own_run" / name).read_text()


@pytest.mark.parametrize(
    "group, option",
    [*((group, "own") for group in GROUPS), ("strategy", "own_stream"), ("model", "svm"), ("model", "net")],
)
def test_a_users_option_works_beside_the_built_in_ones(group, option):
    conformance.check(group, option, OWN, ["features=own"] if (group, option) == ("model", "own") else [])
