"""50,000 film reviews, negative or positive."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from aal.data.archives import read_documents
from aal.data.download import locate
from aal.records import Dataset
from aal.utils import checks

URL = "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz"
SHA256 = "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe"


@dataclass
class Imdb:
    """Film reviews, negative or positive.

    Args:
        path: aclImdb_v1.tar.gz, or the folder that holds it. With None, it is looked for in AAL_DATA and else
            downloaded.
        min_words: Shorter documents stay out of the pool.
    """

    path: str | None = None
    min_words: int = 100

    def load(self) -> Dataset:
        file = locate("aclImdb_v1.tar.gz", URL, SHA256, self.path)
        reviews = read_documents(file, r"(train|test)/(neg|pos)/[^/.][^/]*\.txt", "utf-8", URL)
        return Dataset(
            items=[text.replace("<br />", "\n") for _, text in reviews],
            targets=np.array([folder.endswith("pos") for folder, _ in reviews], dtype=np.int64),
            classes=("neg", "pos"),
            description="IMDB film reviews, labelled by their authors' ratings (Maas et al. 2011)",
            spelled_out=("negative", "positive"),
            is_test=np.array([folder.startswith("test") for folder, _ in reviews]),
            min_words=checks.whole_number("dataset.min_words", self.min_words, least=0),
        )
