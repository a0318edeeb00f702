"""The default student: where its time goes, how that grows with the labels, and whether it is too sure of its pool."""

import json
import os
import re
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import torch
from project import served
from tasks import loaded

import aal
from aal.experiment.metrics import calibration_error


def labelled(name: str, size: int, seed: int = 0) -> tuple[list[str], np.ndarray, list[str]]:
    dataset = loaded(name)
    rows, classes = (
        np.random.default_rng(seed).permutation(len(dataset.items))[:size],
        dataset.spelled_out or dataset.classes,
    )
    return [dataset.items[row] for row in rows], np.array(classes)[dataset.targets[rows]], list(classes)


def time_in_torch(name: str, labels: int, device: str = "cpu") -> dict:
    """The share of a fit for predictions, and of scoring the pool, that torch's profiler finds in its operations.

    Reading the documents into features is not counted, and neither is building the stack from its settings.
    """
    texts, truth, classes = labelled(name, 10_000)
    known = [*truth[:labels], *[None] * (len(texts) - labels)]
    learner = aal.pool_learner(texts, classes, [f"device={device}", "features.head_start=1e6"], labels=known)
    model = learner.predictor()
    views, estimator = learner.pool.under(model.features, np.arange(len(texts))), learner.training.estimator
    learner.close()
    found = {}
    for purpose, stack in {
        "question": estimator.new_stack(),
        "prediction": estimator.student.polish.around(estimator.new_stack()),
    }.items():
        scored = {view: rows[: 250 if purpose == "question" else None] for view, rows in views.items()}
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
            start = time.perf_counter()
            estimator.fitted(stack).predict_proba(scored)
            seconds = time.perf_counter() - start
        inside = sum(event.self_cpu_time_total for event in profile.key_averages()) / 1e6
        found |= {f"{purpose}_seconds": seconds, f"{purpose}_in_torch": inside / seconds}
    return found


def pieced(count: int) -> tuple[list[str], list[str]]:
    """Documents that join half of one news item to half of another of its class."""
    texts, labels, _ = labelled("agnews", count)
    rng, members = np.random.default_rng(0), {name: np.flatnonzero(labels == name) for name in set(labels)}
    firsts = rng.integers(len(texts), size=count)
    pairs = ((texts[first].split(), texts[rng.choice(members[labels[first]])].split()) for first in firsts)
    return [" ".join(one[: len(one) // 2] + other[len(other) // 2 :]) for one, other in pairs], labels[firsts].tolist()


def many_labels_on_the_page(labels: int, answers: int = 40) -> dict:
    """A file of 40,000 rows with so many labels, and the defaults. The first start fills the cache of the words."""
    texts, truth = pieced(40_000)
    with tempfile.TemporaryDirectory() as folder:
        rows = ({"text": text, "label": truth[n] if n < labels else None} for n, text in enumerate(texts))
        (file := Path(folder) / "news.jsonl").write_text("\n".join(map(json.dumps, rows)))
        with served(file, "--workspace", f"{folder}/w"):
            pass
        start = time.perf_counter()
        with served("--workspace", f"{folder}/w") as client:
            question, waits = client.get("/next").raise_for_status().json(), []
            first = time.perf_counter() - start
            for _ in range(answers):
                time.sleep(0.5)
                start = time.perf_counter()
                client.post(
                    "/answer", json={"query": question["query"], "label": truth[question["item"]], "seconds": 5}
                )
                question = client.get("/next").raise_for_status().json()
                waits.append(1e3 * (time.perf_counter() - start))
            children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
            peaks = [re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{child}/status").read_text())[0] for child in children]
    waited = {"median_ms": np.median(waits), "p95_ms": np.percentile(waits, 95)}
    return {"first_question": first, **waited, "peak_mb": max(map(int, peaks)) // 1024}


def many_labels_in_a_script(labels: int, answers: int = 20) -> dict:
    """The same rows with no download, where every question waits for the refit."""
    texts, truth = pieced(40_000)
    aal.pool_learner(texts, overrides=["features=lsa"])
    start = time.perf_counter()
    learner = aal.pool_learner(texts, overrides=["features=lsa"], labels=truth[:labels] + [None] * (40_000 - labels))
    query, waits = learner.ask(), []
    first = time.perf_counter() - start
    for _ in range(answers):
        start = time.perf_counter()
        learner.tell(query, truth[query.item])
        query = learner.ask()
        waits.append(1e3 * (time.perf_counter() - start))
    return {"first_question": first, "median_ms": np.median(waits), "p95_ms": np.percentile(waits, 95)}


def pool_calibration(name: str, features: str, runs: int = 3, *overrides: str) -> dict:
    """The calibration error of an export's confidence on the unlabelled rows of 3,000, and on 2,000 new rows."""
    found: dict[str, list] = {}
    for run in range(runs):
        texts, truth, classes = labelled(name, 5_000, run)
        words = [f"features={features}", *["features.head_start=1e6"] * (features != "lsa"), *overrides]
        learner = aal.pool_learner(texts[:3_000], classes, words, run)
        for answers in (100, 300, 600):
            while len(learner.log.answered) < answers:
                for query in learner.ask_many(10):
                    learner.tell(query, truth[query.item])
            probabilities = learner.predict_proba(texts)
            is_right = np.array(learner.classes)[probabilities.argmax(axis=1)] == truth
            unlabelled = [row for row, label in enumerate(learner.labels) if label is None]
            for part, rows in {"pool": unlabelled, "new": slice(3_000, None)}.items():
                error = calibration_error(probabilities[rows].max(axis=1), is_right[rows])
                found.setdefault(f"{part}_{answers}", []).append(error)
        learner.close()
    return {key: float(np.mean(errors)) for key, errors in found.items()}


def one_answers_path() -> dict:
    """The files of aal in which code runs from an answer to the next question, refit included, with no download."""
    texts, truth, classes = labelled("agnews", 1_000)
    learner, files = aal.pool_learner(texts, classes, ["features=lsa"]), set()
    for _ in range(20):
        learner.tell(query := learner.ask(), truth[query.item], 3.0)
    query, package = learner.ask(), str(Path(aal.__file__).parent)
    for hook in (sys.setprofile, threading.setprofile):
        hook(lambda frame, *_: files.add(frame.f_code.co_filename))
    learner.tell(query, truth[query.item], 3.0)
    learner.ask()
    sys.setprofile(None)
    own = sorted(file.removeprefix(package) for file in files if file.startswith(package))
    return {"files": len(own), "which": " ".join(own)}
