"""How often the labelling page's 95% interval holds the accuracy that the model has on held-out reviews."""

import os
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from aal.cli import sitting
from aal.data.files.table import Table
from aal.data.imdb import Imdb
from aal.labelling.auditor import Auditor
from aal.labelling.chooser import ActiveChooser
from aal.labelling.desk import Desk
from aal.labelling.replay import replay
from aal.labelling.workspace import Documents, Workspace

SITTINGS, POOL, ANSWERS = 40, 1_000, 300
SETTINGS = {"mode": "label", "classes": ["neg", "pos"], "check_share": 0.1, "budget": None}


def coverage() -> dict:
    dataset, results = Imdb().load(), []
    for seed in range(SITTINGS):
        items = np.random.default_rng(seed).permutation(len(dataset.items))[: 2 * POOL]
        texts, labels = [dataset.items[item] for item in items], np.array(dataset.classes)[dataset.targets[items]]
        with tempfile.TemporaryDirectory() as os.environ["AAL_CACHE"]:
            found, learner = _sit(Path(os.environ["AAL_CACHE"]) / "w", texts[:POOL], labels)
        truth = np.mean(learner.predict(texts[POOL:]) == labels[POOL:])
        results.append([found["low"] <= truth <= found["high"], found["accuracy"], truth])
    covered, estimated, true = np.mean(results, axis=0).tolist()
    return {"covered": covered, "estimated_accuracy": estimated, "true_accuracy": true}


def _sit(folder, texts, labels):
    documents = Documents(Table("", ["text"], [[text] for text in texts], []), texts, (), [None] * len(texts))
    workspace, guard = Workspace.create(folder, documents, SETTINGS), threading.Condition()
    make = sitting.learner_maker(workspace, sitting.learner_settings(documents, [], None))
    desk = Desk(workspace, guard, ActiveChooser(workspace, make(), guard), [Auditor(workspace, make(), guard, False)])
    for _ in range(ANSWERS):
        question = desk.next("script")
        desk.answer("script", question["query"], str(labels[question["item"]]), 5 + question["size"] / 8)
    while len(workspace.book.scores) < sum(q.purpose == "check" for q in workspace.book.answered.values()):
        time.sleep(0.05)
    found = desk.progress()["curve"][-1]
    desk.close()
    replay(learner := make(), documents, workspace.book.classes, workspace.book.answered.values())
    return found, learner
