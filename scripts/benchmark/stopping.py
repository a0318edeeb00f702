"""Whether what goal=model and goal=finish say is true. Every answer is the data set's own label."""

import numpy as np
from sklearn.metrics import f1_score
from tasks import loaded, task

import aal
from aal.experiment.pool_session import TestFeatures


class Tester:
    def __init__(self, job) -> None:
        self.features, self.truth = TestFeatures(job.test), job.test_labels

    def predictions(self, learner):
        """Return the predicted labels, and how sure each is."""
        model = learner.predictor(calibrated=False)
        probabilities = model.from_features(self.features.under(model.features))
        return np.array(model.classes, dtype=object)[probabilities.argmax(axis=1)], probabilities.max(axis=1)

    def macro_f1(self, learner) -> float:
        return f1_score(self.truth, self.predictions(learner)[0], average="macro")


def answer_until(job, learner, is_enough) -> None:
    while not is_enough(learner) and job.answer(learner):
        pass


def labelled(learner) -> int:
    return len(learner.log.labels.targets)


def advice(name: str, size: int, test_size: int, most: int, runs: int) -> dict:
    """At which label the advice comes, if by `most`, and what doubling the labels then adds."""
    job, advised, gains = task(name, size, test_size, "batch_size=10"), [], []
    tester = Tester(job)
    for learner in map(job.learner, range(runs)):
        answer_until(job, learner, lambda it: it.done or labelled(it) >= most)
        if learner.done:
            advised.append(labelled(learner))
            before = tester.macro_f1(learner)
            answer_until(job, learner, lambda it: labelled(it) >= 2 * advised[-1])
            gains.append(tester.macro_f1(learner) - before)
    return {"runs": runs, "advised_at": advised, "gains": np.round(gains, 3).tolist()}


def estimate(name: str, size: int, test_size: int, answers: int, runs: int) -> dict:
    """How often the 95% interval holds the accuracy of the model that would be exported. Ten runs share a pool."""
    results = []
    for run in range(runs):
        if run % 10 == 0:
            job = task(name, size, test_size, "batch_size=25", draw=run)
            tester = Tester(job)
        learner = job.learner(run)
        answer_until(job, learner, lambda it: labelled(it) >= answers)
        found = learner.standing().figures["accuracy"]
        truth = np.mean(tester.predictions(learner)[0] == tester.truth)
        results.append([found["low"] <= truth <= found["high"], found["value"], truth, found["high"] - found["low"]])
    return {"runs": runs, **dict(zip(("covered", "estimate", "truth", "width"), np.mean(results, axis=0), strict=True))}


def finish(name: str, size: int, runs: int, max_error: float = 0.05) -> dict:
    """Each run has a pool of its own."""
    results = []
    for run in range(runs):
        job = task(name, size, 0, "goal=finish", f"goal.max_error={max_error}", "batch_size=10", draw=run)
        learner = job.learner(run)
        answer_until(job, learner, lambda it: it.done)
        answered, error = learner.log.answered.values(), np.mean(np.array(learner.completed_labels()) != job.labels)
        results.append([len(answered), sum(question.purpose == "sample" for question in answered), error])
    answers, checks, errors = np.array(results).T
    means = {"answers": answers.mean(), "checks": checks.mean(), "error": errors.mean()}
    return {"runs": runs, "broken": int((errors > max_error).sum()), **means, "most_answers": answers.max()}


def finish_banking77(*seeds: int) -> dict:
    """Its whole training part, as a script would label it."""
    dataset, results = loaded("banking77"), []
    rows = np.flatnonzero(~dataset.is_test)
    texts, labels = [dataset.items[row] for row in rows], np.array(dataset.classes, object)[dataset.targets[rows]]
    for seed in seeds or range(10):
        learner = aal.pool_learner(texts, dataset.classes, ["goal=finish", "batch_size=20"], seed)
        while not learner.done:
            learner.tell(query := learner.ask(), labels[query.item])
        results.append([len(learner.log.answered), float(np.mean(np.array(learner.completed_labels()) != labels))])
        learner.close()
    answers, errors = zip(*results, strict=True)
    return {"answers": answers, "mean": np.mean(answers), "errors": np.round(errors, 3).tolist()}
