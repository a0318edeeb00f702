"""Decisions on a generated stream of 10 features and 10 classes."""

import time
import zlib

import numpy as np

RATE, BLOCK, CLASSES = 0.01, 10_000, 10


def blocks(rows: int):
    """The stream is made as it passes, so that the memory measured is the learner's."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(CLASSES, 10))
    for _ in range(max(1, rows // BLOCK)):
        targets = rng.integers(CLASSES, size=min(rows, BLOCK))
        yield centres[targets] + rng.normal(size=(len(targets), 10)), targets.tolist()


def aal(rate):
    import aal

    learner = aal.stream_learner(["strategy=feedback"], rate=rate, seed=0)
    return (lambda row: row), learner.wants, learner.tell


def river(rate):
    """EntropySampler has no rate, so it is told labels only while it is within this one."""
    from river import active, naive_bayes

    model = active.EntropySampler(naive_bayes.GaussianNB(), seed=0)
    counts = {"seen": 0, "asked": 0}

    def wants(row):
        counts["seen"] += 1
        wanted = model.predict_proba_one(row)[1] and counts["asked"] < (rate or 1) * counts["seen"]
        counts["asked"] += wanted
        return wanted

    return (lambda row: dict(enumerate(row.tolist()))), wants, model.learn_one


def scikit_activeml(rate):
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.stream import VariableUncertainty
    from sklearn.naive_bayes import GaussianNB

    model = SklearnClassifier(GaussianNB(), classes=range(CLASSES))
    strategy = VariableUncertainty(budget=rate or 0.1, random_state=0)

    def wants(row):
        picked = strategy.query(row, model)
        strategy.update(row, picked)
        return len(picked) > 0

    return (lambda row: row[None]), wants, lambda row, target: model.partial_fit(row, [target])


def warmed(name: str, rate):
    convert, wants, tell = globals()[name](rate)
    for rows, targets in blocks(200):
        for row, target in zip(rows, targets, strict=True):
            tell(convert(row), target)
    return convert, wants, tell


def decision(name: str) -> dict:
    convert, wants, _ = warmed(name, RATE)
    seconds = []
    for row in map(convert, next(blocks(5_000))[0]):
        start = time.perf_counter()
        wants(row)
        seconds.append(time.perf_counter() - start)
    return {"microseconds": 1e6 * float(np.median(seconds))}


def row_by_row(name: str, length: int) -> dict:
    convert, wants, tell = warmed(name, RATE)
    seconds, asked = 0.0, []
    for block, (rows, targets) in enumerate(blocks(length)):
        rows, start = list(map(convert, rows)), time.perf_counter()
        for place, row in enumerate(rows):
            if wants(row):
                tell(row, targets[place])
                asked.append(block * BLOCK + place)
        seconds += time.perf_counter() - start
    return _result(seconds, length, asked)


def simulated(length: int) -> dict:
    """As a simulation does it: score a run of rows at once, up to the first that is wanted."""
    learner = warmed("aal", RATE)[1].__self__
    seconds, asked = 0.0, []
    for block, (rows, targets) in enumerate(blocks(length)):
        place, start = 0, time.perf_counter()
        while place < len(rows):
            looked_at, wanted = learner.scan(rows[place:])
            place += looked_at
            if wanted:
                learner.tell(rows[place - 1], targets[place - 1])
                asked.append(block * BLOCK + place - 1)
        seconds += time.perf_counter() - start
    return _result(seconds, length, asked)


def _result(seconds: float, length: int, asked: list[int]) -> dict:
    checksum = f"{zlib.crc32(np.array(asked)):08x}"
    return {"microseconds_per_row": 1e6 * seconds / length, "asked": len(asked), "decisions": checksum}


def documents(count: int) -> dict:
    """AG News has 10,000 items, so they come again, each time with some of their words replaced by new ones."""
    import aal
    from aal.data.short_texts import AgNews

    news, rng = AgNews().load(), np.random.default_rng(0)
    stream, start = aal.stream_learner(rate=0.02, classes=news.classes), time.perf_counter()
    for step in range(count):
        item = rng.integers(len(news.items))
        text = " ".join(f"{word}{step // 10_000}" if len(word) > 9 else word for word in news.items[item].split())
        if stream.wants(text):
            stream.tell(text, news.classes[news.targets[item]])
    return {"ms_a_document": 1e3 * (time.perf_counter() - start) / count, "asked": stream.manager.asked}
