"""The three tables from the UCI repository that Cheng et al. (2013) use."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from aal.data.download import locate
from aal.errors import AalError
from aal.items.values import as_row
from aal.records import Dataset

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
COMPRESS_MAGIC = b"\x1f\x9d"

THYROID_FILES = {
    "ann-train.data": "3da53a156bda36cb0c97e9f4b6b111c9226c54c4aa00230de5604b787c47e3a6",
    "ann-test.data": "c649ea19416e78c7996cfaaa2a9e281cb597d4b075aaa68c494fc3e4ee3aa30b",
}
ECOLI_SHA256 = "008bd8fbb1d8b34040c3c8c4e987cac2a7ebf116e008b140cc6441be5261ba1d"


@dataclass
class Thyroid:
    """Patients' records, in three classes of which two are rare.

    Args:
        path: The folder that holds ann-train.data and ann-test.data, or one file to be read alone. With None, they are
            looked for in AAL_DATA and else downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        files = [locate(name, f"{UCI}/thyroid-disease/{name}", sha, self.path) for name, sha in THYROID_FILES.items()]
        return labelled_table(
            [line for file in dict.fromkeys(files) for line in _lines(file)],
            ("age", *(f"flag{number}" for number in range(1, 16)), "TSH", "T3", "TT4", "T4U", "FTI"),
            "Thyroid disease records (Garavan Institute and J. R. Quinlan; UCI)",
        )


@dataclass
class Pageblocks:
    """Blocks of document pages, in five classes of which four are rare.

    Args:
        path: page-blocks.data.Z, or the folder that holds it. With None, it is looked for in AAL_DATA and else
            downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        file = locate("page-blocks.data.Z", f"{UCI}/page-blocks/page-blocks.data.Z", None, self.path)
        return labelled_table(
            _lines(file),
            ("height", "length", "area", "eccen", "p_black", "p_and", "mean_tr", "blackpix", "blackand", "wb_trans"),
            "Blocks of document pages (Donato Malerba; UCI)",
        )


@dataclass
class Ecoli:
    """Proteins, in eight classes of which two have two rows.

    Args:
        path: ecoli.data, or the folder that holds it. With None, it is looked for in AAL_DATA and else downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        file = locate("ecoli.data", f"{UCI}/ecoli/ecoli.data", ECOLI_SHA256, self.path)
        return labelled_table(
            [(place, fields[1:]) for place, fields in _lines(file)],  # The first field names the protein.
            ("mcg", "gvh", "lip", "chg", "aac", "alm1", "alm2"),
            "Localisation sites of E. coli proteins (Kenta Nakai and Paul Horton; UCI)",
        )


def labelled_table(lines: Iterable[tuple[str, Sequence[str]]], columns: tuple[str, ...], description: str) -> Dataset:
    """Build a data set from each line's place, for messages, and its fields: the numbers, then the label."""
    rows, labels = [], []
    for place, fields in lines:
        try:
            rows.append(as_row(fields[:-1], len(columns), columns, place))
        except AalError as error:
            raise AalError(f"{error} Replace the file with a fresh copy, or read it with dataset=file.") from error
        labels.append(fields[-1])
    classes, targets = np.unique(labels, return_inverse=True)
    return Dataset(np.array(rows), targets, tuple(classes.tolist()), description, columns)


def _lines(file: Path) -> list[tuple[str, list[str]]]:
    from unlzw3 import unlzw

    try:
        content = file.read_bytes()
        text = (unlzw(content) if content.startswith(COMPRESS_MAGIC) else content).decode()
    except (OSError, ValueError) as error:
        raise AalError(f"Cannot read {file} ({error}). Replace it with a fresh copy.") from error
    if not text.strip():
        raise AalError(f"{file} is empty. Replace it with a fresh copy.")
    numbered = enumerate(text.splitlines(), start=1)
    return [(f"Line {number} of {file}", line.split()) for number, line in numbered if line.strip()]
