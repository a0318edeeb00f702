"""Documents that one sentence decides, and a reader who must see it, for `scripts/reproduce buried`."""

import re
from dataclasses import dataclass

import numpy as np

from aal.data.imdb import Imdb
from aal.data.short_texts import Banking77
from aal.items.words import first_words
from aal.records import Dataset, Query

TOPICS = ("card", "transfer", "top_up")
DECIDING: dict[str, str] = {}  # By document. The reader alone looks here.
ENOUGH = 0.7  # Of its words, in their order.


@dataclass
class Buried:
    """A message to a bank, at a random place between the sentences of 300 words of a film review."""

    documents: int = 2_400

    def load(self) -> Dataset:
        rng, bank = np.random.default_rng(0), Banking77().load()
        topics = [[n for n, topic in enumerate(TOPICS) if topic in name] for name in bank.classes]
        messages = [
            (text, topics[it][0]) for text, it in zip(bank.items, bank.targets, strict=True) if len(topics[it]) == 1
        ]
        reviews = [text for text in Imdb().load().items if text.count(" ") > 320]
        items, targets = [], []
        for one, other in zip(
            rng.permutation(len(messages))[: self.documents], rng.permutation(len(reviews)), strict=False
        ):
            sentences = re.split(r"(?<=[.!?]) ", first_words(reviews[other], 300) + ".")
            message = " ".join(messages[one][0].split()).rstrip(".")
            sentences.insert(rng.integers(len(sentences) + 1), message + "." * (message[-1] not in "?!"))
            items.append(" ".join(sentences))
            targets.append(messages[one][1])
            DECIDING[items[-1]] = message
        return Dataset(items, np.array(targets), TOPICS, "A message to a bank, buried in a film review")


class Attentive:
    """Gives the true class once it is shown most of the deciding sentence, and otherwise cannot tell."""

    experience = "none"

    def prepare(self, knowledge) -> dict:
        self.pool = knowledge.pool
        return {}

    def answer(self, query: Query, truth: int) -> int | None:
        words = DECIDING[self.pool[query.item]].split()
        least = int(np.ceil(ENOUGH * len(words)))
        runs = (" ".join(words[start : start + least]) for start in range(len(words) - least + 1))
        return truth if any(run in query.text for run in runs) else None
