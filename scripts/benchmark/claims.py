"""How often each goal's claim is false, when the people or the ranking are not ideal.

Under `cant_tell` each answer is "can't tell" with a chance of 15%. Under `guesser` three people take turns, with no
overlap asked for, and one of them picks a class at random. `useless` takes away what the ranking goes by.
"""

from dataclasses import replace
from itertools import cycle

import numpy as np
from screening import review
from stopping import Tester, labelled
from tasks import Task, task

from aal.config.assemble import Assembler, pool_settings
from aal.items.kinds import item_set

RUNS, POOLS = 200, 10


def work(job: Task, learner, condition: str, seed: int, is_enough) -> None:
    rng, people = np.random.default_rng(seed), ["ana", "guesser", "ben"] if condition == "guesser" else ["ana"]
    idle = 0
    for name in cycle(people):
        if is_enough(learner) or idle == len(people):
            return
        idle = 0 if (query := learner.ask(annotator=name)) else idle + 1
        if query:
            label = job.classes[rng.integers(len(job.classes))] if name == "guesser" else job.labels[query.item]
            is_blank = condition == "cant_tell" and rng.random() < 0.15
            learner.tell(query, None if is_blank else label, 3 + query.size / 8, annotator=name)


def counted(results: list) -> dict:
    claimed, is_false, answers = np.array(results).T
    return {"runs": len(results), "claims": int(claimed.sum()), "false": int(is_false.sum()), "answers": answers.mean()}


def find(condition: str, recall: float) -> dict:
    """On a review with 40 hits in 309. Under `blind`, just too many further hits look like any miss."""
    texts, is_hit = review("UrinaryIncontinence")
    ranking = "random" if condition == "useless" else "relevance"
    words = ["goal=find", "goal.label=1", f"goal.recall={recall}", f"goal.ranking={ranking}"]
    assembler, results = Assembler.for_pool(pool_settings(["features=lsa", *words]), "text"), []
    pool = assembler.pool(item_set(texts))
    for seed in range(RUNS):
        labels = is_hit.astype(int)
        if condition == "blind":
            hidden = int(is_hit.sum() / recall) + 1 - is_hit.sum()
            labels[np.random.default_rng(seed).choice(np.flatnonzero(~is_hit), hidden, replace=False)] = 1
        job = Task(pool, assembler, [0, 1], labels, None, None)
        work(job, learner := job.learner(seed), condition, seed, lambda it: it.done)
        found = sum(given == truth == 1 for given, truth in zip(learner.labels, labels, strict=True))
        results.append([learner.done, learner.done and found < recall * labels.sum(), len(learner.log.answered)])
    return counted(results)


def finish(condition: str, max_error: float = 0.1) -> dict:
    """On 600 AG News items. Under `useless` the text says nothing, and a few too many rows are of a rare class."""
    results = []
    for seed in range(RUNS):
        if seed % (RUNS // POOLS) == 0:
            job = task("agnews", 600, 0, "goal=finish", f"goal.max_error={max_error}", "batch_size=20", draw=seed)
        if condition == "useless":
            is_odd = np.random.default_rng(seed).random(600) < 1.4 * max_error
            job = replace(job, labels=np.array(job.classes, object)[is_odd.astype(int)])
        work(job, learner := job.learner(seed), condition, seed, lambda it: it.done)
        error = np.mean(np.array(learner.completed_labels()) != job.labels)
        results.append([learner.done, learner.done and error > max_error, len(learner.log.answered)])
    return counted(results)


def settled(condition: str, most: int = 400) -> dict:
    """On digits. The advice is false if as many labels again, from the same people, add more than it said.

    This goal compares nobody unasked, and with an unseen guesser nothing settles, so here the overlap is a fifth.
    """
    results, gains, words = [], [], ["batch_size=20", *["strategy=random"] * (condition == "useless")]
    for seed in range(RUNS):
        if seed % (RUNS // POOLS) == 0:
            tester = Tester(job := task("digits", 1_100, 690, *words, draw=seed))
        (learner := job.learner(seed)).team.overlap = 0.2
        work(job, learner, condition, seed, lambda it: labelled(it) >= most or it.done)
        said, answers, gain = learner.standing().figures["gain_at_most"], len(learner.log.answered), 0.0
        if said:
            before, twice = tester.macro_f1(learner), 2 * labelled(learner)
            work(job, learner, condition, seed + RUNS, lambda it, twice=twice: labelled(it) >= twice)
            gains.append([said, gain := tester.macro_f1(learner) - before])
        results.append([bool(said), bool(said) and gain > said, answers])
    return counted(results) | dict(zip(("said", "gain"), np.mean(gains, axis=0), strict=True))
