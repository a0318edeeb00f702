"""The themes of a pool: groups of like items, each with its typical items and the words that tell it from the rest."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from aal.features.neighbours import MEANING, Neighbours
from aal.features.tfidf import unit_length
from aal.features.tokens import TOKEN
from aal.records import Array, take

SAMPLE, FEWEST_ENCODED = 1_500, 500
NEAREST, SMOOTHINGS = 10, 2
COUNTS, FEWEST_MEMBERS = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20), 8
WORDS, CHARACTERS = 5, 1_000


class Theme(NamedTuple):
    items: Array
    """The most typical first."""
    words: list[str]


def themes_of(neighbours: Neighbours) -> list[Theme]:
    """Return them, the largest first. They are found in a sample, and every other item joins the nearest."""
    words, meanings = neighbours.views()
    meanings = meanings if len(meanings) >= min(FEWEST_ENCODED, len(words)) else meanings[:0]
    count, views = min(SAMPLE, len(meanings) or len(words)), [words, meanings][: 1 + bool(len(meanings))]
    shares = [1 - MEANING, MEANING] if len(meanings) else [1.0]
    if not count:
        return []
    members = clusters(np.hstack([share**0.5 * view[:count] for share, view in zip(shares, views, strict=True)]))
    is_member = (members == np.unique(members)[:, None]).astype(np.float32)
    nearness = words @ unit_length(is_member @ words[:count]).T
    if len(meanings):
        own = meanings @ unit_length(is_member @ meanings[:count]).T
        nearness[: len(own)] += MEANING * (own - nearness[: len(own)])
    chosen = np.append(is_member.argmax(axis=0), nearness[count:].argmax(axis=1))
    order = np.argsort(-nearness[np.arange(len(chosen)), chosen], kind="stable")
    telling = _telling_words(neighbours, chosen[:count], len(is_member))
    found = [Theme(neighbours.items[order[chosen[order] == theme]], telling[theme]) for theme in range(len(is_member))]
    return sorted(found, key=lambda theme: -len(theme.items))


def clusters(rows: Array) -> Array:
    """Return each row's cluster, by k-means, with the number of them that has the best modularity (Newman 2006).

    Each row is first drawn toward its nearest neighbours, so that a cluster of any shape comes to be round.
    """
    from scipy.sparse import csr_array
    from sklearn.cluster import KMeans

    if not (counts := [count for count in COUNTS if count * FEWEST_MEMBERS <= len(np.unique(rows, axis=0))]):
        return np.zeros(len(rows), np.int64)
    nearest = np.argpartition(-rows @ rows.T, NEAREST, axis=1)[:, :NEAREST]
    graph = csr_array(
        (np.ones(nearest.size, np.float32), nearest.ravel(), np.arange(len(rows) + 1) * NEAREST), (len(rows),) * 2
    )
    for _ in range(SMOOTHINGS):
        rows = unit_length(graph @ rows)
    rows = rows @ np.linalg.eigh(rows.T @ rows)[1][:, -2 * max(COUNTS) :]

    def modularity(members: Array) -> float:
        return np.mean(members[nearest] == members[:, None]) - np.sum((np.bincount(members) / len(rows)) ** 2)

    return max((KMeans(count, n_init=2, random_state=0).fit_predict(rows) for count in counts), key=modularity)


def _telling_words(neighbours: Neighbours, members: Array, count: int) -> list[list[str]]:
    """A word tells by how much likelier it is in the theme than elsewhere, times how common it is there."""
    if neighbours.pool.item_set.kind != "text":
        return [[] for _ in range(count)]
    found, sizes = [Counter[str]() for _ in range(count)], np.bincount(members, minlength=count).tolist()
    for text, theme in zip(
        take(neighbours.pool.items, neighbours.items[: len(members)]), members.tolist(), strict=True
    ):
        found[theme].update(dict.fromkeys(TOKEN.findall(text[:CHARACTERS].lower()), 1))
    everywhere = sum(found, Counter[str]())

    def telling(own: Counter[str], size: int) -> list[str]:
        others = {word: (everywhere[word] - it + 1) / (len(members) - size + 1) for word, it in own.items() if it > 1}
        worth = {word: own[word] * (math.log(own[word] / size / it) - 0.5) for word, it in others.items()}
        words = [
            word for word in worth if worth[word] > 0 and not (word.isascii() and (len(word) < 2 or word.isdigit()))
        ]
        return sorted(words, key=worth.__getitem__, reverse=True)[:WORDS]

    return list(map(telling, found, sizes))
