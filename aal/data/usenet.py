"""Two sets of Usenet posts, labelled by the group that they were sent to."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from aal.data.archives import read_documents
from aal.data.download import locate
from aal.errors import AalError
from aal.records import Dataset
from aal.utils import checks

SRAA_URL = "http://people.cs.umass.edu/~mccallum/data/sraa.tar.gz"
NEWSGROUPS_URL = "https://ndownloader.figshare.com/files/5975967"
NEWSGROUPS_SHA256 = "8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610"
HEADER = re.compile(r"^(?:From|Subject|Newsgroups|Path|Xref|Message-ID):", re.IGNORECASE | re.MULTILINE)
SUBJECT = re.compile(r"^Subject:(.*(?:\n[ \t].*)*)", re.IGNORECASE | re.MULTILINE)


@dataclass
class Sraa:
    """Simulated and real cars against simulated and real aviation.

    Args:
        path: The archive, if you have it. Otherwise it is downloaded.
        min_words: Posts with fewer words are not asked about.
    """

    path: str | None = None
    min_words: int = 100

    def load(self) -> Dataset:
        file = locate("sraa.tar.gz", SRAA_URL, None, self.path)
        posts = read_documents(file, r"(real|sim)?(auto|aviation)/[^/.][^/]*", "latin-1", SRAA_URL)
        return Dataset(
            items=[subject_and_body(text) for _, text in posts],
            targets=np.array([folder.endswith("aviation") for folder, _ in posts], dtype=np.int64),
            classes=("auto", "aviation"),
            description="SRAA Usenet posts, auto against aviation (gathered by Andrew McCallum)",
            min_words=checks.whole_number("dataset.min_words", self.min_words, least=0),
        )


@dataclass
class Newsgroups:
    """20 Newsgroups, split by date.

    Args:
        path: The archive, if you have it. Otherwise it is downloaded.
        groups: The groups to keep, such as [sci.med, sci.space], or None for all.
    """

    path: str | None = None
    groups: list[str] | None = None

    def load(self) -> Dataset:
        file = locate("20news-bydate.tar.gz", NEWSGROUPS_URL, NEWSGROUPS_SHA256, self.path)
        posts = read_documents(file, r"20news-bydate-(train|test)/[^/]+/\d+", "latin-1", NEWSGROUPS_URL)
        classes = self._chosen(sorted({folder.partition("/")[2] for folder, _ in posts}))
        kept = [(*folder.split("/"), text) for folder, text in posts if folder.partition("/")[2] in classes]
        return Dataset(
            items=[subject_and_body(text) for _, _, text in kept],
            targets=np.array([classes.index(group) for _, group, _ in kept]),
            classes=tuple(classes),
            description="20 Newsgroups (gathered by Ken Lang, split by date by Jason Rennie)",
            is_test=np.array([part.endswith("test") for part, _, _ in kept]),
        )

    def _chosen(self, groups: list[str]) -> list[str]:
        if self.groups is None:
            return groups
        if not isinstance(self.groups, list) or len(set(self.groups)) < 2:
            raise AalError("dataset.groups must list two or more groups, such as [sci.med,sci.space].")
        return sorted({checks.one_of("Each of dataset.groups", group, tuple(groups)) for group in self.groups})


def subject_and_body(post: str) -> str:
    """Drop the other headers, some of which name the group.

    >>> subject_and_body("From: a@b\\nSubject: Flaps\\nNewsgroups: rec.aviation\\n\\nUp or down?")
    'Flaps\\n\\nUp or down?'
    """
    head, _, body = post.replace("\r\n", "\n").partition("\n\n")
    if not re.match(r"[\w-]+:|From ", head) or not HEADER.search(head):
        return post.strip()
    subject = SUBJECT.search(head)
    return f"{' '.join(subject[1].split()) if subject else ''}\n\n{body.strip()}".strip()
