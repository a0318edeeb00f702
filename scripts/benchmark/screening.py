"""goal=find beside ASReview's default, on six systematic reviews, each from the same one hit and one miss."""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from aal.config.assemble import Assembler, pool_settings
from aal.experiment.metrics import screening_loss
from aal.io.source import File
from aal.items.kinds import item_set

REVIEWS = ("UrinaryIncontinence", "NSAIDS", "Triptans", "ADHD", "Kitchenham_2010", "Bannach-Brown_2019")
SEEDS = 5


def source_of(name: str) -> Path:
    return Path(os.environ["AAL_DATA"]) / "screening" / f"{name}.csv.gz"


def review(name):
    """Return the distinct records that have some text, and which are hits."""
    dataset = File(str(source_of(name)), ["title", "abstract"], "label_included").load()
    rows = np.flatnonzero(item_set(dataset.items).askable)
    return [dataset.items[row] for row in rows], dataset.targets[rows] == dataset.classes.index("1")


def compared(contender: str) -> dict:
    results = {}
    for name in REVIEWS:
        texts, is_hit = review(name)
        order = asreview_order(texts, is_hit) if contender == "asreview" else aal_order(texts, is_hit, contender)
        orders = (order(start(is_hit, seed), seed) for seed in range(SEEDS))
        results[name] = np.array([judged(is_hit[read], stop) for read, stop in orders])
    loss, at_95, at_stop, recall = np.concatenate(list(results.values())).T
    means = {"loss": loss.mean(), "read_at_95": at_95.mean(), "read_at_stop": at_stop.mean()}
    safety = {"runs": len(recall), "runs_with_95": int((recall >= 0.95).sum()), "least_recall": recall.min()}
    if contender == "asreview":
        means, safety = {"loss": loss.mean(), "read_at_95": at_95.mean()}, {}
    return means | safety | {name: values.mean(axis=0)[:3].round(3).tolist() for name, values in results.items()}


def command(tool: str, name: str) -> dict:
    """Time each tool's own command, from its start to its stored results. Both read on until every hit is found."""
    with tempfile.TemporaryDirectory() as folder:
        packed = Path(os.environ["AAL_DATA"]) / "screening" / f"{name}.csv.gz"
        (Path(folder) / "review.csv").write_bytes(gzip.decompress(packed.read_bytes()))
        arguments = {
            "aal": "goal=find goal.label=1 dataset=file dataset.path=review.csv dataset.label=label_included trials=1",
            "asreview": "simulate review.csv --n-prior-included 1 --n-prior-excluded 1 --prior-seed 0 -o out.asreview",
        }
        begun, cold = time.perf_counter(), os.environ | {"AAL_CACHE": folder}
        words = [sys.executable, "-m", tool, *arguments[tool].split()]
        subprocess.run(words, cwd=folder, env=cold, check=True, capture_output=True)
        return {"seconds": time.perf_counter() - begun, "peak_mb": None}


def start(is_hit, seed):
    rng = np.random.default_rng(seed)
    return [int(rng.choice(np.flatnonzero(is_hit))), int(rng.choice(np.flatnonzero(~is_hit)))]


def judged(is_hit, stop):
    """`is_hit` is in reading order, without the two that were given. ASReview makes no claim, so it reads them all."""
    size, places = len(is_hit), np.flatnonzero(is_hit)
    at_95 = places[int(np.ceil(0.95 * (len(places) + 1))) - 2] + 1
    recall = (is_hit[:stop].sum() + 1) / (len(places) + 1)
    return screening_loss(is_hit, len(places), size), at_95 / size, stop / size, recall


def then_the_rest(order, size, given):
    """Once every hit is read, the order of the rest changes nothing."""
    return [*order, *np.setdiff1d(np.arange(size), [*order, *given])]


def aal_order(texts, is_hit, features):
    assembler = Assembler.for_pool(pool_settings(["goal=find", "goal.label=1", f"features={features}"]), "text")
    pool = assembler.pool(item_set(texts))

    def order(given, seed):
        learner, read = assembler.simulated_learner(pool, [0, 1], seed), []
        for item in given:
            learner.teach(item, int(is_hit[item]))
        stop = None
        while stop is None or is_hit[read].sum() < is_hit.sum() - 1:
            read.append((query := learner.ask()).item)
            learner.tell(query, int(is_hit[query.item]))
            stop = stop or (len(read) if learner.done else None)
        return then_the_rest(read, len(texts), given), stop

    return order


def asreview_order(texts, is_hit):
    import pandas as pd
    from asreview import ActiveLearningCycle, Simulate
    from asreview.models.models import get_ai_config

    records = pd.DataFrame([text.partition("\n\n")[::2] for text in texts], columns=["title", "abstract"])

    def order(given, seed):
        cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
        simulation = Simulate(records, is_hit.astype(int), cycle, print_progress=False)
        simulation.label(given)
        simulation.review()
        return then_the_rest(simulation._results["record_id"].tolist()[2:], len(texts), given), len(texts) - 2

    return order
