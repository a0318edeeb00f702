"""TensorBoard's table of settings, as its own backend serves it."""

import json

import numpy as np
import pytest
from tensorboard.backend.event_processing.data_provider import MultiplexerDataProvider
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.plugins.base_plugin import TBContext
from tensorboard.plugins.hparams.hparams_plugin import HParamsPlugin
from werkzeug.test import Client

from tests.helpers import read_csv, simulate

RUNS = {
    "0": ["strategy=random", "model.C=3", "features.longest=1"],
    "1": ["strategy=uncertainty", "strategy.subsample=null", "model.balanced=true", "features.longest=2"],
    "2": ["strategy=static_unc", "model=forest", "model.estimator.n_estimators=2", "features=lsa"],
}


def test_a_sweeps_table_has_every_setting_that_varies(tmp_path):
    for name, words in RUNS.items():
        simulate(tmp_path / name, "dataset.documents=60", "oracle=perfect", "budget=30", "logger=tensorboard", *words)
    events = EventMultiplexer().AddRunsFromDirectory(str(tmp_path)).Reload()
    routes = HParamsPlugin(TBContext(data_provider=MultiplexerDataProvider(events, str(tmp_path)))).get_plugin_apps()

    def ask(route, **request):
        return json.loads(Client(routes[route]).post("/", json=request).text)

    columns = {column["name"]: column for column in ask("/experiment")["hparamInfos"]}
    varied = {name for name, column in columns.items() if column.get("differs")}
    assert {"strategy", "model", "features", "model.C", "model.balanced", "features.longest"} <= varied
    assert {"strategy.k", "model.estimator.n_estimators", "features.dimensions"} <= columns.keys()

    # As the page asks: every column filtered to all the values that it has.
    filters = [
        {"hparam": name, "filterDiscrete": column["domainDiscrete"]}
        if "domainDiscrete" in column
        else {"hparam": name, "filterInterval": column["domainInterval"]}
        for name, column in columns.items()
    ]
    rows = ask("/session_groups", colParams=filters, sliceSize=9, allowedStatuses=["STATUS_SUCCESS"])["sessionGroups"]
    assert [row["hparams"].get("model.C") for row in rows] == [3, 1, None]
    assert [row["hparams"].get("strategy.subsample") for row in rows] == [None, None, 250]
    for row in rows:
        (auc,) = (value for value in row["metricValues"] if value["name"] == {"group": "", "tag": "score/auc"})
        curve = read_csv(tmp_path / row["name"] / "curve.csv")
        spent, scores = ([float(point[key]) for point in curve] for key in ("spent", "auc"))
        assert spent[-1] > auc["trainingStep"] == 30 and auc["value"] == pytest.approx(np.interp(30, spent, scores))
