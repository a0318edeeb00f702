"""The second paper's criteria where each should matter: a rare class that lies far away, and one that comes midway."""

import numpy as np

from aal.config.assemble import Assembler, stream_settings
from aal.protocols import diagnostics_of

ROWS, COLUMNS, BUDGET, DRAWS = 3_000, 8, 100, 25
OVERLAPPING, NEW = 3, 3
"""How many common classes there are, and the number of the other."""
SHARES = {"far": 0.004, "late": 0.02}


def drawn(case: str, rng: np.random.Generator):
    """Return a stream, and a test set whose classes are of one size. The rare one is 7 deviations out in 3 columns."""
    centres, shift = 0.9 * rng.normal(size=(OVERLAPPING, COLUMNS)), np.zeros(COLUMNS)
    shift[rng.choice(COLUMNS, 3, replace=False)] = 7 * rng.choice([-1, 1], 3)

    def rows(is_new):
        targets = rng.integers(OVERLAPPING, size=len(is_new))
        values = rng.normal(size=(len(is_new), COLUMNS)) + centres[targets] + is_new[:, None] * shift
        return values, np.where(is_new, NEW, targets)

    has_begun = np.arange(ROWS) >= (ROWS // 2 if case == "late" else 0)
    return rows((rng.random(ROWS) < SHARES[case]) & has_begun), rows(rng.random(2_000) < 1 / (OVERLAPPING + 1))


def compared(case: str, overrides: str) -> dict:
    assembler = Assembler.for_stream(stream_settings(overrides.split()))
    draws = [one_stream(assembler, case, draw) for draw in range(DRAWS)]
    means = {name: float(np.mean([draw[name] for draw in draws])) for name in draws[0]}
    margin = 2.064 * np.std([draw["accuracy"] for draw in draws], ddof=1) / np.sqrt(DRAWS)
    return means | {"accuracy_margin": float(margin)}


def one_stream(assembler: Assembler, case: str, draw: int) -> dict:
    (rows, targets), (test, truth) = drawn(case, np.random.default_rng([1, draw]))
    learner, told = assembler.stream_learner(BUDGET, ROWS, trial=draw), []
    for row, target in zip(rows, targets.tolist(), strict=True):
        if learner.wants(row):
            learner.tell(row, target)
            told.append(target)
    is_right = np.array(learner.predict(test)) == truth
    return {"found": NEW in told, "accuracy": is_right.mean(), "recall": is_right[truth == NEW].mean()}


def reaction(change: str) -> dict:
    """Return β before the stream changes, and 50 and 400 rows later. A draw's first 800 rows are the same for each."""
    assembler, betas = Assembler.for_stream(stream_settings(["strategy=feedback", "rate=0.1"])), []
    for draw in range(DRAWS):
        rng, is_late = np.random.default_rng([2, draw]), np.arange(1_200) >= 800
        targets = rng.integers(2, size=len(is_late))
        rows = rng.normal(size=(len(is_late), 6)) + 2 * targets[:, None]
        if change == "swapped":
            targets[is_late] = 1 - targets[is_late]
        elif change == "new_class":
            is_new = is_late & (rng.random(len(is_late)) < 0.2)
            rows[is_new, :3] += 9
            targets[is_new] = 2
        learner, course = assembler.stream_learner(None, None, trial=draw), []
        for row, target in zip(rows, targets.tolist(), strict=True):
            if learner.wants(row):
                learner.tell(row, target)
            course.append(diagnostics_of(learner.strategy)["beta"])
        betas.append([course[799], course[849], course[-1]])
    margin = 2.064 * np.std(betas, axis=0, ddof=1).max() / np.sqrt(DRAWS)
    return dict(zip(("before", "after_50", "after_400"), np.mean(betas, axis=0), strict=True)) | {"margin": margin}
