"""Read documents from a tar archive without unpacking it."""

from __future__ import annotations

import hashlib
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from aal.errors import AalError
from aal.protocols import State
from aal.storage.cache import cached, fingerprint


def read_documents(file: Path, pattern: str, encoding: str, url: str) -> list[tuple[str, str]]:
    """Return the folder and the text of each member whose name ends in `pattern`, in order of name."""
    with file.open("rb") as opened:
        content = hashlib.file_digest(opened, "sha256").hexdigest()

    def read() -> State:
        try:
            members = sorted(_members(file, re.compile(f"(?:^|/){pattern}$"), encoding))
        except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
            reason = str(error).splitlines()[0].rstrip(":")
            raise AalError(f"{file} is cut off or damaged ({reason}). Replace it with {url}.") from error
        if not members:
            raise AalError(f"{file} is not laid out as expected. Replace it with {url}, or use dataset=file.")
        return {
            "folders": [name.rpartition("/")[0] for name, _ in members],
            "ends": np.cumsum([len(text) for _, text in members]),
            "texts": np.frombuffer(b"".join(text for _, text in members), dtype=np.uint8),
        }

    state = cached("archives", fingerprint(content, pattern, encoding), read)
    texts, ends = state["texts"].data, state["ends"].tolist()
    spans = zip(state["folders"], [0, *ends], ends, strict=False)
    return [(folder, str(texts[start:end], "utf-8")) for folder, start, end in spans]


def _members(file: Path, wanted: re.Pattern[str], encoding: str) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(file) as archive:
        for member in archive:
            if member.isfile() and (match := wanted.search(member.name)) and (opened := archive.extractfile(member)):
                yield match[0].lstrip("/"), opened.read().decode(encoding, errors="replace").encode()
        # tarfile takes a broken header for the end. Reading on makes gzip check the length and the checksum.
        while archive.fileobj is not None and archive.fileobj.read(1 << 20):
            pass
