"""Sets of short texts, and of papers' abstracts, that come as CSV or JSON files."""

from __future__ import annotations

import csv
import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from aal.data.download import locate
from aal.errors import AalError
from aal.records import UNLABELLED, Dataset
from aal.utils import checks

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
CLINC_URL = f"{GITHUB}/clinc/oos-eval/828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_imbalanced.json"
CLINC_SHA256 = "4886730b20c51eece26aa392ecae2717bfe9908680419e96255351c6148eb4cc"
STANCE_URL = f"{GITHUB}/tijana-zrnic/pac-labels/7c134b3424de4788995c3fcd1ce909f007a90556/datasets/stance.csv"
REVIEWS_URL = f"{GITHUB}/asreview/synergy-dataset/metadata-v1-final/datasets"
REVIEWS = {"Kitchenham_2010": "Kitchenham et al. 2010", "Bannach-Brown_2019": "Bannach-Brown et al. 2019"}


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
        return _dataset(train, test, "Banking77 messages to a bank, by intent (Casanueva et al. 2020, PolyAI)")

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


@dataclass
class Clinc:
    """Requests to an assistant, in 150 intents of 25 to 100 training items. Those that fit none are left out.

    Args:
        path: data_imbalanced.json, or the folder that holds it. With None, it is looked for in AAL_DATA and else
            downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        name = "data_imbalanced.json"
        file = locate(name if self.path else f"clinc/{name}", CLINC_URL, CLINC_SHA256, self.path)
        try:
            parts = json.loads(file.read_bytes())
            return _dataset(parts["train"], parts["test"], "CLINC requests, by intent (Larson et al. 2019)")
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise AalError(f"Cannot read {file} ({error}). Replace it with {CLINC_URL}.") from error


@dataclass
class Stance:
    """Statements that agree that global warming is a serious concern, disagree, or do neither.

    Args:
        path: stance.csv, or the folder that holds it. With None, it is looked for in AAL_DATA and else downloaded.
        suggest: Whether the learner gets the labels that GPT-4o gave, as suggestions.
    """

    path: str | None = None
    suggest: bool = False

    def load(self) -> Dataset:
        rows = _columns(locate("stance.csv", STANCE_URL, None, self.path), ["text", "Y"], STANCE_URL, ["Yhat (GPT4o)"])
        about = "Statements on global warming, by stance (from Candès, Ilyas and Zrnic 2025)"
        dataset = _dataset([row[:2] for row in rows], [], about)
        suggested = [dataset.classes.index(it) if it in dataset.classes else UNLABELLED for *_, it in rows]
        return replace(
            dataset, suggestions=np.array(suggested) if checks.flag("dataset.suggest", self.suggest) else None
        )


@dataclass
class Screening:
    """The titles and abstracts of the papers that a systematic review screened, of which it included few.

    Args:
        review: "Kitchenham_2010" or "Bannach-Brown_2019".
        path: Its CSV file, or the folder that holds it. With None, it is looked for in AAL_DATA and else downloaded.
    """

    review: str
    path: str | None = None

    def load(self) -> Dataset:
        name = f"{checks.one_of('dataset.review', self.review, tuple(REVIEWS))}.csv"
        url = f"{REVIEWS_URL}/{name}"
        file = locate(name if self.path else f"screening/{name}", url, None, self.path)
        rows = [
            [f"{title}\n\n{abstract}".strip(), "included" if label == "1" else "excluded"]
            for label, title, abstract in _columns(file, ["label_included"], url, ["title", "abstract"])
        ]
        return _dataset(rows, [], f"Papers screened for a review ({REVIEWS[self.review]})")


def _dataset(train: list[list[str]], test: list[list[str]], description: str) -> Dataset:
    texts, labels = zip(*train, *test, strict=True)
    classes, targets = np.unique(labels, return_inverse=True)
    is_test = np.arange(len(texts)) >= len(train) if test else None
    return Dataset(list(texts), targets, tuple(classes.tolist()), description, is_test=is_test)


def _columns(file: Path, names: list[str], url: str, optional: Sequence[str] = ()) -> list[list[str]]:
    try:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8-sig", newline="") as lines:
            rows = [[row.get(name) or "" for name in (*names, *optional)] for row in csv.DictReader(lines)]
    except (OSError, EOFError, ValueError, csv.Error) as error:
        raise AalError(f"Cannot read {file} ({error}). Replace it with {url}.") from error
    if not rows or not all(all(row[: len(names)]) for row in rows):
        raise AalError(f"Each row of {file} must have {', '.join(names)}. Replace it with {url}, or use dataset=file.")
    return rows
