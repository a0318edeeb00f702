"""What several tests share."""

import csv
import json
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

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


def tagged(count, seed=0):
    """Return documents, and for each the topics that it has: none, one or several."""
    rng = np.random.default_rng(seed)
    tags = [[topic for topic in TOPICS if rng.random() < 0.3] for _ in range(count)]

    def document(own):
        words = [f"{topic}{letters(n)}" for topic in own for n in rng.integers(6, size=4)]
        return " ".join(rng.permutation([*words, *(f"w{letters(n)}" for n in rng.integers(200, size=6))]))

    return list(map(document, tags)), tags


def orders(count, seed=0):
    """Return mixed rows and their labels. No one column settles a label, and each kind of column has a say."""
    rng, rows, labels = np.random.default_rng(seed), [], []
    for _ in range(count):
        land, amount, day, mood = (
            rng.choice(["NL", "DE"]),
            rng.integers(100),
            rng.integers(700),
            rng.choice(["glad", "cross"]),
        )
        note = " ".join([f"a {mood} customer", *(f"w{letters(n)}" for n in rng.integers(50, size=2))])
        placed = (date(2023, 1, 1) + timedelta(int(day))).strftime("%d/%m/%Y")
        rows.append({"land": str(land), "amount": float(amount), "placed": placed, "note": note})
        labels.append("check" if (land == "DE") + amount / 50 + day / 350 + (mood == "cross") > 3 else "pass")
    return rows, labels


COLOURS = {"red": (200, 30, 30), "green": (30, 200, 30), "blue": (30, 30, 200)}


def photos(folder, count, in_class_folders=True, seed=0):
    """Write noisy photos of one colour each, and return their paths and colours."""
    rng, paths, names = np.random.default_rng(seed), [], [list(COLOURS)[n % 3] for n in range(count)]
    for number, name in enumerate(names):
        paths.append(folder / (name if in_class_folders else "") / f"{number:03}.png")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray((COLOURS[name] + rng.integers(-30, 30, (24, 32, 3))).astype(np.uint8)).save(paths[-1])
    return paths, names


def buried(count, seed=0):
    """Return documents of 20 sentences of which one decides between up and down, their labels, and those sentences."""
    rng, rows = np.random.default_rng(seed), []

    def sentence(stem, words):
        return " ".join(f"{stem}{letters(n)}" for n in rng.integers(words, size=8)) + "."

    for label in rng.choice(["up", "down"], count).tolist():
        sentences = [sentence("w", 600) for _ in range(19)]
        sentences.insert(rng.integers(20), deciding := sentence(label, 12))
        rows.append((" ".join(sentences), label, deciding))
    return map(list, zip(*rows, strict=True))
