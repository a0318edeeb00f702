"""Merged votes, suspect labels, and a model's labels beside people's."""

import csv
import logging
import os
import tempfile
from pathlib import Path

import numpy as np
from tasks import loaded

import aal
from aal.cli import label
from aal.cli.reading import read_source
from aal.records import ENCODER, WORDS, take
from aal.storage.workspace import Workspace

DATA = Path(os.environ.get("AAL_DATA", "."))
STANCES = ["agrees", "neutral", "disagrees"]


def rows_of(path: Path) -> list[dict]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def voted(votes: list[tuple]):
    learner = aal.pool_learner(np.arange(max(item for item, _, _ in votes) + 1.0)[:, None])
    for item, annotator, given in votes:
        learner.teach(item, given, annotator=annotator)
    return learner


def convabuse() -> dict:
    """Alpha beside krippendorff's, and the merged labels beside crowd-kit's Dawid–Skene and majority vote."""
    import krippendorff
    import pandas as pd
    from crowdkit.aggregation import DawidSkene, MajorityVote

    frame = pd.read_csv(DATA / "convabuse-votes.csv").drop_duplicates(["item", "annotator"], keep="last")
    learner = voted(list(frame.itertuples(index=False)))
    counts = pd.crosstab(frame["item"], frame["label"]).to_numpy()
    found = {"alpha": learner.agreement()}
    found["krippendorff"] = float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal"))
    ours = pd.Series(learner.labels)
    for name, peer in (("dawid_skene", DawidSkene(n_iter=100)), ("majority", MajorityVote())):
        theirs = peer.fit_predict(frame.rename(columns={"item": "task", "annotator": "worker"}))
        found[f"same_as_{name}"] = float((ours[theirs.index] == theirs).mean())
    return found


def guesser(votes_each: int, runs: int = 20) -> dict:
    """Three who are right 85% of the time and one who guesses, on 500 items of 4 classes."""
    results = []
    for run in range(runs):
        rng = np.random.default_rng(run)
        truth, votes, majority = rng.integers(4, size=500), [], []
        for item, right in enumerate(truth):
            people = rng.permutation(4)[:votes_each]
            given = [
                right if rng.random() < (0.85 if who else 0.25) else (right + rng.integers(1, 4)) % 4 for who in people
            ]
            votes += [(item, str(who), int(vote)) for who, vote in zip(people, given, strict=True)]
            majority.append((np.bincount(given, minlength=4) + rng.random(4) / 2).argmax())
        learner = voted(votes)
        is_found = learner.log.labels.guessers == {"0"}
        results.append([is_found, np.mean(learner.labels == truth), np.mean(majority == truth)])
    return dict(zip(("found", "merged", "majority"), np.mean(results, axis=0), strict=True))


def suspects(features: str, draws: int = 5) -> dict:
    """The share of real mistakes among 200 suspects of 2,000 AG News rows with people's labels."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    news, found = loaded("agnews"), {}
    for draw in range(draws):
        rows = np.random.default_rng(draw).permutation(len(news.items))[:2_000]
        given, is_wrong = news.answers[rows], (news.answers != news.targets)[rows]
        learner = aal.pool_learner(take(news.items, rows), news.classes, [f"features={features}"])
        for item, target in enumerate(given):
            learner.teach(item, news.classes[target])
        picks = {"aal": learner.suspects(200)}
        readings = learner.pool.views(np.arange(2_000), [WORDS, ENCODER][: 1 + (features == "pretrained")])
        for name, matrix in {**readings, "all": np.hstack(list(readings.values()))}.items():
            for strength in (1, 10):
                model = LogisticRegression(C=strength, max_iter=1_000)
                held_out = cross_val_predict(model, matrix, given, cv=5, method="predict_proba")
                picks[f"cleanlab_{name}_{strength}"] = np.argsort(get_label_quality_scores(given, held_out))[:200]
        for name, items in picks.items():
            found.setdefault(name, []).append(float(is_wrong[items].mean()))
    best = max((name for name in found if name != "aal"), key=lambda name: sum(found[name]))
    return {"aal": found["aal"], best: found[best]}


def suggested(features: str, runs: int = 5, answers: int = 100) -> dict:
    """Accuracy of the exported labels of 1,800 statements, and of the saved model on the other 499."""
    logging.disable(logging.INFO)
    results = []
    for run in range(runs):
        rows = list(np.random.default_rng(run).permutation(rows_of(DATA / "stance.csv")))
        pool, test = rows[:1_800], rows[1_800:]
        arms = [(answers, "Yhat (GPT4o)"), (answers, "none"), (0, "Yhat (GPT4o)")]
        both, people, column = (labelled(pool, test, count, suggest, features) for count, suggest in arms)
        raw = np.mean([row["Y"] == row["Yhat (GPT4o)"] for row in pool])
        results.append([both[0], people[0], raw, both[1], people[1], column[1], both[2]])
    names = ["file_both", "file_answers", "file_column", "model_both", "model_answers", "model_column", "reliability"]
    return dict(zip(names, np.mean(results, axis=0), strict=True)) | {"files": np.round(results, 3)[:, 0].tolist()}


def labelled(pool: list[dict], test: list[dict], answers: int, suggest: str, features: str) -> tuple:
    """Answer as the page's user would, who gives the learner time to refit."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "in.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["text", "Yhat (GPT4o)"], *([r["text"], r["Yhat (GPT4o)"]] for r in pool)])
        words = [folder / "in.csv", "--classes", ",".join(STANCES), "--label", "none", "--suggest", suggest]
        options = label._parse([*map(str, words), f"features={features}", "logger=none"])
        (folder / "w").mkdir()
        workspace, learning = label._open(folder / "w", read_source(options, None), None, options)
        learner = learning.assembler.pool_learner(learning.pool_of(workspace.log.items), log=workspace.log)
        learner.reviews_itself = False
        for _ in range(answers):
            query = learner.ask()
            learner.tell(query, pool[query.item]["Y"], 5 + query.size / 8)
        learner.close()
        trained = learning.trained(Workspace.open(folder / "w"))
        guesses = trained.guesses()["aal_prediction"]
        file = np.mean(
            [(own or guess) == row["Y"] for own, guess, row in zip(learner.labels, guesses, pool, strict=True)]
        )
        model = np.mean(
            np.array(trained.predictor.predict([row["text"] for row in test])) == [row["Y"] for row in test]
        )
        return file, model, trained.estimator.suggestions_accuracy()
