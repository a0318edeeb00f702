"""A data set whose class names say nothing, or mislead."""

from __future__ import annotations

from dataclasses import dataclass, replace

from aal.protocols import DataSource
from aal.records import Dataset
from aal.utils import checks


@dataclass
class Renamed:
    """Another data set, with other names for its classes.

    Args:
        source: That data set.
        names: With "numbered" each class gets a number, and with "rotated" the next one's name.
    """

    source: DataSource
    names: str = "numbered"

    def load(self) -> Dataset:
        names, dataset = checks.one_of("dataset.names", self.names, ("numbered", "rotated")), self.source.load()
        plain = dataset.spelled_out or dataset.classes
        classes = (*plain[1:], plain[0]) if names == "rotated" else tuple(map(str, range(len(plain))))
        return replace(dataset, classes=classes, spelled_out=(), description=f"{dataset.description}, classes {names}")
