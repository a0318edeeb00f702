"""What several tests share."""

import csv
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from aal.config.compose import compose
from aal.config.job import run_job
from aal.data.demo import Demo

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
    return subprocess.run([sys.executable, "-m", "aal", *map(str, arguments)], cwd=cwd, capture_output=True, text=True)


def answer_all(learner, labels, count):
    for _ in range(count):
        query = learner.ask()
        learner.tell(query, labels[query.item], seconds=5 + query.size / 8)
