"""How often the labelling page's 95% interval holds the accuracy that the model has on held-out reviews."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np

from aal.cli.label import make_service
from aal.cli.workspaces import Learning
from aal.data.files.extract import FileItems
from aal.data.files.table import Table
from aal.data.imdb import Imdb
from aal.items.kinds import Documents
from aal.labelling.workspace import Workspace

WORKSPACES, POOL, ANSWERS = 40, 1_000, 300
SETTINGS = {"mode": "label", "classes": ["neg", "pos"], "check_share": 0.1, "budget": None}


def coverage() -> dict:
    dataset, results = Imdb().load(), []
    for seed in range(WORKSPACES):
        items = np.random.default_rng(seed).permutation(len(dataset.items))[: 2 * POOL]
        texts, labels = [dataset.items[item] for item in items], np.array(dataset.classes)[dataset.targets[items]]
        with tempfile.TemporaryDirectory() as os.environ["AAL_CACHE"]:
            found, model = _label(Path(os.environ["AAL_CACHE"]) / "w", texts[:POOL], labels)
        truth = np.mean(model.predict(texts[POOL:]) == labels[POOL:])
        results.append([found["low"] <= truth <= found["high"], found["accuracy"], truth])
    covered, estimated, true = np.mean(results, axis=0).tolist()
    return {"covered": covered, "estimated_accuracy": estimated, "true_accuracy": true}


def _label(folder, texts, labels):
    source = FileItems(Table("", ["text"], [[text] for text in texts], []), Documents(texts), [None] * len(texts))
    workspace, learning = Workspace.create(folder, source, SETTINGS), Learning(source, None, ["logger=none"], None)
    workspace.start_writing({})
    service = make_service(workspace, learning)
    for _ in range(ANSWERS):
        question = service.next("script")
        service.answer("script", question["query"], str(labels[question["item"]]), 5 + question["size"] / 8)
    while len(workspace.scores) < sum(q.purpose == "check" for q in workspace.log.answered.values()):
        time.sleep(0.05)
    found = service.progress()["curve"][-1]
    service.close()
    return found, learning.student().predictor(workspace.log.labels)
