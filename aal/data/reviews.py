"""Sentences from product reviews, each tagged with the feature that it discusses."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from aal.data.download import locate
from aal.errors import AalError
from aal.records import Dataset

URL = "https://www.cs.uic.edu/~liub/FBS/CustomerReviewData.zip"
CLASSES = 10
TAG = re.compile(r"([^,\[\]{}]+)[\[{][+-]?\d?[\]}]")  # picture quality[+2]; a few have a brace or lack the sign


@dataclass
class Reviews:
    """Sentences from product reviews: those with exactly one tag, among the ten commonest such tags.

    Args:
        path: CustomerReviewData.zip, or the folder that holds it. With None, it is looked for in AAL_DATA and else
            downloaded.
    """

    path: str | None = None

    def load(self) -> Dataset:
        file = locate("CustomerReviewData.zip", URL, None, self.path)
        try:
            tagged = list(_singly_tagged(file))
        except (OSError, zipfile.BadZipFile, zlib.error) as error:
            raise AalError(f"Cannot read {file} ({error}). Replace it with {URL}.") from error
        if not tagged:
            raise AalError(f"{file} holds no tagged review sentences. Replace it with {URL}, or use dataset=file.")
        classes = sorted(tag for tag, _ in Counter(tag for tag, _ in tagged).most_common(CLASSES))
        kept = [(tag, sentence) for tag, sentence in tagged if tag in classes]
        return Dataset(
            items=[sentence for _, sentence in kept],
            targets=np.array([classes.index(tag) for tag, _ in kept]),
            classes=tuple(classes),
            description="Review sentences by the product feature they discuss (labelled by Hu and Liu 2004)",
        )


def _singly_tagged(file: Path) -> Iterator[tuple[str, str]]:
    with zipfile.ZipFile(file) as archive:
        for name in sorted(archive.namelist()):
            member = PurePosixPath(name.lower())
            if member.suffix != ".txt" or member.name.startswith(("readme", ".")):
                continue
            for line in archive.read(name).decode("latin-1").splitlines():
                head, _, sentence = line.partition("##")
                tags = TAG.findall(head)
                if len(tags) == 1 and sentence.strip():
                    yield tags[0].strip().lower(), sentence.strip()
