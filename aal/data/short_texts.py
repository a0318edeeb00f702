"""Two sets of short texts that come as CSV files."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aal.data.download import locate
from aal.errors import AalError
from aal.records import Dataset

GITHUB = "https://raw.githubusercontent.com"
BANKING_URL = f"{GITHUB}/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data"
BANKING_SHA256 = {
    "train.csv": "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    "test.csv": "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
}
NEWS_FILE = "samples10000valMed.csv"
NEWS_URL = f"{GITHUB}/hhf-hd/NoisyAG-News/94f5e5b24d49a64c0128caf90247869f991bd7c0/dataset/{NEWS_FILE}"
NEWS_SHA256 = "b8d073074344b16bcf53357ba236bc832abe125fe4ce9dea4e5a72371f6265f7"
NEWS_CLASSES = ("world", "sports", "business", "science and technology")


@dataclass
class Banking77:
    """Short messages to a bank, in 77 classes.

    Args:
        path: The folder that holds train.csv and test.csv. With None, they are looked for in AAL_DATA and else
            downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        train, test = (self._part(name) for name in BANKING_SHA256)
        texts, labels = zip(*train, *test, strict=True)
        classes, targets = np.unique(labels, return_inverse=True)
        return Dataset(
            items=list(texts),
            targets=targets,
            classes=tuple(classes.tolist()),
            description="Banking77 messages to a bank, by intent (Casanueva et al. 2020, PolyAI)",
            is_test=np.arange(len(texts)) >= len(train),
        )

    def _part(self, name: str) -> list[list[str]]:
        url = f"{BANKING_URL}/{name}"
        file = locate(name if self.path else f"banking77/{name}", url, BANKING_SHA256[name], self.path)
        return _columns(file, ["text", "category"], url)


@dataclass
class AgNews:
    """News items. Each has its true class, and the one that three people's answers came to, which is wrong for a fifth.

    Args:
        path: samples10000valMed.csv, or the folder that holds it. With None, it is looked for in AAL_DATA and else
            downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        file = locate(NEWS_FILE if self.path else f"noisy-agnews/{NEWS_FILE}", NEWS_URL, NEWS_SHA256, self.path)
        texts, truths, answers = zip(*_columns(file, ["text", "gt", "label"], NEWS_URL), strict=True)
        if not {*truths, *answers} <= set("0123"):
            raise AalError(f"{file} has classes other than 0 to 3. Replace it with {NEWS_URL}, or use dataset=file.")
        return Dataset(
            items=list(texts),
            targets=np.array(truths, dtype=np.int64),
            classes=NEWS_CLASSES,
            description="AG News items by topic (NoisyAG-News, labelled by 60 graduate students)",
            answers=np.array(answers, dtype=np.int64),
        )


def _columns(file: Path, names: list[str], url: str) -> list[list[str]]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as lines:
            rows = [[row.get(name) or "" for name in names] for row in csv.DictReader(lines)]
    except (OSError, ValueError, csv.Error) as error:
        raise AalError(f"Cannot read {file} ({error}). Replace it with {url}.") from error
    if not rows or not all(map(all, rows)):
        raise AalError(f"Each row of {file} must have {', '.join(names)}. Replace it with {url}, or use dataset=file.")
    return rows
