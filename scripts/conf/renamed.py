"""A data set whose class names mislead or say nothing, for `scripts/reproduce trust`."""

import pkgutil
from dataclasses import dataclass, replace

from aal.records import Dataset


@dataclass
class Renamed:
    source: str
    names: str
    path: str | None = None
    min_words: int = 0

    def load(self) -> Dataset:
        dataset = pkgutil.resolve_name(self.source)(self.path).load()
        plain = dataset.spelled_out or dataset.classes
        classes = {"rotated": (*plain[1:], plain[0]), "numbered": tuple(map(str, range(len(plain))))}[self.names]
        return replace(dataset, classes=classes, spelled_out=())
