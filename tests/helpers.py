"""What several tests share."""

import csv
import json
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from aal.config.compose import compose
from aal.config.job import run_job
from aal.data.demo import Demo
from tests.forked import Forked

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
RELEASE_1 = SAMPLES / "release_1"


@cache
def demo(count=300):
    """Return generated documents and their labels."""
    dataset = Demo(count).load()
    return dataset.items, [dataset.classes[target] for target in dataset.targets]


def simulate(folder, *overrides, plots=False, config_dir=None):
    run_job(compose(["trials=1", "checkpoints=2", "logger=none", *overrides], config_dir), folder, plots)
    return json.loads((folder / "summary.json").read_text())


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def command(*arguments, cwd):
    with tempfile.NamedTemporaryFile("r") as errors:
        printed = (forked := Forked(arguments, cwd, errors.name)).finish()
        return subprocess.CompletedProcess(arguments, forked.process.exitcode, printed, errors.read())


def fresh_command(*arguments, cwd):
    """In a new interpreter, which is slow to start."""
    return subprocess.run([sys.executable, "-m", "aal", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)


def answer_all(learner, labels, count):
    for _ in range(count):
        query = learner.ask()
        learner.tell(query, labels[query.item], seconds=5 + query.size / 8)


TOPICS = ["ant", "bee", "cat", "dog"]


def topical(count, seed=0, shares=(0.25,) * 4, named=True):
    """Return documents of 30 words, 4 of them their topic's, and their topics. One in five has the topic's name."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(TOPICS, count, p=shares).tolist()

    def document(topic):
        words = [f"{topic}{letters(n)}" for n in rng.integers(30, size=4)]
        words += [f"w{letters(n)}" for n in rng.integers(400, size=26)] + [topic] * (named and rng.random() < 0.2)
        return " ".join(rng.permutation(words))

    return [document(topic) for topic in labels], labels


def letters(number):
    return "x" + "".join("bcdfghjkmp"[int(digit)] for digit in str(number))


def accuracy(model, texts, labels):
    return np.mean(np.array(model.predict(texts), dtype=object) == np.array(labels, dtype=object))
