"""Which of the items that are set aside become checks.

A check of an item that the model is sure of says little, and one of a long document takes long. Such items are
passed over more often, unless their class is rare, and count for more when they are drawn (Sawade et al. 2010).
"""

from __future__ import annotations

from itertools import islice

import numpy as np
from scipy.stats import rankdata

from aal.annotations.events import Asked
from aal.learners.pool import PoolLearner
from aal.records import Array

WINDOW = 60  # Items that are compared with each other.
LEAST_CHANCE = 0.25  # Below it, one surprise would swing the estimate.
SURE_ITEMS_LOSE = 1.5  # About the best for a model that is right 85% of the time.
WORDS_TO_START = 20  # Even the shortest item takes as long to answer as so many words.
ENOUGH_CHECKS = 100  # The reserve must hold so many, even if every item has the least chance.


def next_check(learner: PoolLearner, held: set[int]) -> Asked | None:
    log, reserve = learner.log, learner.checks.reserve
    places = {item: place for place, item in enumerate(reserve)}
    asked = [*log.labels.checks, *(question.item for question in log.open.values() if question.purpose == "check")]
    following = learner.checks.untouched(log, held, max((places.get(item, -1) for item in asked), default=-1) + 1)
    # Each place has its own fixed draw, so that asking again gives an item no second chance.
    draws = np.random.default_rng(reserve[:8]).random(len(reserve))
    while window := list(islice(following, WINDOW)):
        for item, chance in zip(window, _chances(learner, np.array(window)).tolist(), strict=True):
            if draws[places[item]] < chance:
                return Asked(log.items.query(item), "check", chance)
    return None


def _chances(learner: PoolLearner, items: Array) -> Array:
    least = max(LEAST_CHANCE, ENOUGH_CHECKS / len(learner.checks.reserve))
    is_even = least >= 1 or learner.pool.lazy_rows is not None or learner.log.task.multi_label
    if is_even or len(set(learner.log.labels.targets.values())) < 2:
        return np.ones(len(items))
    probabilities = learner.state().probabilities(items).cpu().numpy()
    predicted = probabilities.argmax(axis=1)
    is_rare = np.bincount(predicted)[predicted] < len(items) / probabilities.shape[1] / 3
    # The model that chooses is not calibrated, so only the order of its doubts is used.
    surer_than = (rankdata(probabilities.max(axis=1)) - 1) / len(items)
    worth = 1 / (1 + SURE_ITEMS_LOSE * surer_than) / np.sqrt(WORDS_TO_START + learner.pool.words[items])
    return np.where(is_rare, 1, (worth / np.quantile(worth, 0.9)).clip(least, 1)).round(3)
