"""goal=share beside a plain sample and ppi_py; and themes, like rows and explanations."""

import csv
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score
from tasks import loaded, suite_task, task

from aal.annotations.events import Replied, Suggested
from aal.config.assemble import Assembler, pool_settings
from aal.data.download import locate
from aal.data.short_texts import STANCE_URL
from aal.features.themes import themes_of
from aal.features.tokens import TOKEN
from aal.goals.share_draws import FEWEST, drawn
from aal.goals.share_estimate import Draws, estimate
from aal.items.kinds import item_set
from aal.learners.explanation import weightiest, without

MARGIN = 0.05


def plain(answers: np.ndarray, rng: np.random.Generator) -> tuple[int, np.ndarray]:
    """Return the answers that a plain random sample takes under the same interval and rule, and its intervals."""
    found = drawn(np.arange(len(answers)), 0 * answers, None, 0, len(answers), rng)
    parts = [np.array(found[key]) for key in ("chances", "least", "left", "guesses", "totals")]
    for count in range(FEWEST, len(answers)):
        own = answers[found["rows"][:count]]
        ends = estimate(Draws(*(it[:count] for it in parts)), own, 0 * own, 0.95).clip(0) / len(answers)
        if np.abs(ends - ends[0]).max() <= MARGIN:
            break
    return count, ends


def ppi_widths(answers: np.ndarray, guesses: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return ppi_py's intervals from so many random labels, as rows of low and high."""
    from ppi_py import ppi_mean_ci

    some, rest = np.split(rng.permutation(len(answers)), [count])
    pairs = zip(answers.T, guesses.T, strict=True)
    return np.array([ppi_mean_ci(y[some], f[some], f[rest], alpha=0.05) for y, f in pairs])[..., 0].T


def shares(data: str, column: str, runs: int, *overrides: str) -> dict:
    """The column is GPT-4o's, with or without its `confidence`; `useless`; `biased` to one class; or `none`."""
    if data == "stance":
        rows = list(csv.DictReader(locate("stance.csv", STANCE_URL, None, None).open(encoding="utf-8")))
        texts, labels, recorded = (
            np.array([row[key] for row in rows], object) for key in ("text", "Y", "Yhat (GPT4o)")
        )
    else:
        texts, labels = (job := suite_task(data)).pool.items, job.labels
    assembler, classes = Assembler.for_pool(pool_settings(["goal=share", *overrides]), "text"), sorted(set(labels))
    pool, results = assembler.pool(item_set(list(texts))), []
    labels = labels[pool.item_set.original]  # Copies share an answer.
    answers = (labels[:, None] == np.array(classes, object)) * 1.0

    def covered(low: np.ndarray, high: np.ndarray) -> float:
        return np.mean((low <= answers.mean(axis=0)) & (answers.mean(axis=0) <= high))

    for seed in range(runs):
        learner, rng = assembler.simulated_learner(pool, classes, seed), np.random.default_rng(seed)
        if column != "none":
            biased = np.where(rng.random(len(labels)) < 0.5, classes[0], recorded)
            given = {"useless": rng.permutation(recorded), "biased": biased}.get(column, recorded)
            learner.record(Suggested(given.tolist()))
            guesses = (given[:, None] == np.array(classes, object)) * 1.0
        for item, row in enumerate(rows) if column == "confidence" else ():
            learner.record(Replied(item, "GPT-4o", recorded[item], float(row["confidence"])))
        if column == "none" and not seed:  # ppi_py gets what the class names give.
            guesses = learner.clone().completing(np.arange(len(pool)))
        while not learner.done:
            learner.tell(query := learner.ask(), labels[query.item])
        count, (usual, ends) = len(learner.log.answered), plain(answers, rng)
        own, theirs = np.array(list(learner.shares().values())).T, ppi_widths(answers, guesses, count, rng)
        widths = [(it[-1] - it[-2]).max() / 2 for it in (own, theirs)]
        results.append([count, covered(*own[1:]), usual, covered(*ends[1:]), *widths, covered(*theirs)])
    names = "answers", "covered", "plain_answers", "plain_covered", "half_width", "ppi_half_width", "ppi_covered"
    return dict(zip(names, np.mean(results, axis=0), strict=True)) | {"runs": runs}


def themes(features: str, draws: int = 5) -> dict:
    """Each draw is of ten of Banking77's intents. k-means gets the same vectors, and is told that there are ten."""
    dataset, scores = loaded("banking77"), []
    for rng in map(np.random.default_rng, range(draws)):
        rows = np.flatnonzero(np.isin(dataset.targets, rng.permutation(77)[:10]) & ~dataset.is_test)
        pool = Assembler.for_pool(pool_settings([f"features={features}"]), "text").pool(
            item_set([dataset.items[it] for it in rows])
        )
        if pool.encoding:
            pool.encoding.wait((), 600)
        found, members = themes_of(pool.neighbours), np.zeros(len(rows), int)
        for number, theme in enumerate(found):
            members[theme.items] = number
        (words, meanings), order = pool.neighbours.views(), pool.neighbours.items
        vectors = np.hstack([0.3**0.5 * words, 0.7**0.5 * meanings]) if len(meanings) else words
        pair = members[order], KMeans(10, n_init=10, random_state=0).fit_predict(vectors)
        scores.append([*(adjusted_mutual_info_score(dataset.targets[rows][order], it) for it in pair), len(found)])
    return dict(zip(("aal", "k_means", "themes"), np.mean(scores, axis=0), strict=True))


def waits(count: int = 100_000) -> dict:
    """Seconds of the processor, with no download. The rows are first compared once, which Browse starts by itself."""
    from student import pieced

    pool, found = Assembler.for_pool(pool_settings(["features=lsa"]), "text").pool(item_set(pieced(count)[0])), {}
    steps = {"prepare": pool.neighbours.views, "themes": lambda: themes_of(pool.neighbours)}
    for name, step in (steps | {"like": lambda: pool.neighbours.nearest(7)}).items():
        start, _ = time.process_time(), step()
        found[name] = time.process_time() - start
    return found


def explanations(dataset: str, features: str, rows: int = 100) -> dict:
    """The mean probability of the predicted class: as it is, without the named words, and without random ones."""
    job, rng, found = task(dataset, 1_000, rows, f"features={features}"), np.random.default_rng(0), []
    learner = job.learner(0)
    for item in range(400):
        learner.teach(item, job.labels[item])
    model = learner.predictor()
    for text, label in zip(job.test, model.predict(job.test), strict=True):
        named, every = weightiest(model, text, label), sorted(set(TOKEN.findall(text.lower())))
        variants = [text, without(text, {*named}), without(text, {*rng.choice(every, len(named), replace=False)})]
        found.append(model.predict_proba(variants)[:, model.classes.index(label)])
    return dict(zip(("whole", "without_named", "without_random"), np.mean(found, axis=0).tolist(), strict=True))
