"""Whether passages make a fallible reader repeat the student's mistakes, on the fifth that it doubts most."""

import numpy as np
import torch

from aal.config.assemble import Assembler
from aal.config.build import Builder
from aal.config.compose import compose
from aal.experiment.trials import Trials
from aal.features.views import First, Passage
from aal.items.kinds import item_set

LABELS, DRAWS, SIZE = 400, 3, 25


def trap(dataset: str) -> dict:
    """Return the share answered, and the share of those that is wrong. First words have each passage's length."""
    build = Builder(settings := compose(["experiment=suite", f"dataset={dataset}", "features=lsa"]))
    source = Trials(build("dataset").load(), build("split"), 0, "none", settings.limit, settings.test_limit, True)
    assembler, oracle, data = Assembler(settings, "text"), build("oracle"), source.draw(0)
    oracle.prepare(data.knowledge)
    pool, found = assembler.pool(item_set(data.train)), {"passage": [], "first": []}
    for trial in range(DRAWS):
        learner = assembler.simulated_learner(pool, data.classes, trial)
        for item in source.draw(trial).order[:LABELS].tolist():
            learner.teach(item, data.label(data.train_targets[item]))
        state = learner.state()
        items = state.unasked[pool.words[state.unasked] > 2 * SIZE]
        items = items[np.argsort(-state.probabilities(items).topk(2).values.diff()[:, 0].numpy())[: len(items) // 5]]
        view = state.informed(Passage())
        passages = [pool.query(item, view, SIZE) for item in items]
        for name, queries in (
            ("passage", passages),
            ("first", [pool.query(it.item, First(), it.size) for it in passages]),
        ):
            answers = oracle(oracle.features.transform([it.text for it in queries]), torch.zeros(len(items))).numpy()
            found[name] += [
                (it >= 0, it >= 0 and it != truth) for it, truth in zip(answers, data.train_targets[items], strict=True)
            ]
    shares = {name: np.mean(answers, axis=0) for name, answers in found.items()}
    return {name: [round(answered, 3), round(wrong / answered, 3)] for name, (answered, wrong) in shares.items()} | {
        "questions": len(found["first"])
    }
