"""Rehearse the full SRAA, from the download to the result, on an archive of its size and layout that is served here.

The posts are pieced together from 20 Newsgroups, so the time and the memory count, and the score says nothing of SRAA.
"""

import io
import json
import os
import resource
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np

from aal.data.archives import read_documents

POSTS, FOLDERS = 73_218, ("simauto", "realauto", "realaviation", "simaviation")
FROM_ANOTHER_ADDRESS = """
import runpy, sys
from aal.data import usenet
usenet.SRAA_URL = sys.argv.pop(1)
runpy.run_module("aal", run_name="__main__")
"""


def write_archive(path: Path) -> None:
    """Each folder stands for five groups. A post has the headers and first half of one, and the rest of another."""
    source = Path(os.environ["AAL_DATA"]) / "20news-bydate.tar.gz"
    posts = read_documents(source, r"20news-bydate-(train|test)/[^/]+/\d+", "latin-1", "")
    groups: dict[str, list[list[str]]] = {}
    for folder, text in posts:
        groups.setdefault(folder.partition("/")[2], []).append(text.partition("\n\n")[::2])
    rng, names = np.random.default_rng(0), sorted(groups)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for number in range(POSTS):
            place = number * len(names) // POSTS
            group = groups[names[place]]
            (headers, first), (_, second) = (group[drawn] for drawn in rng.integers(len(group), size=2))
            post = f"{headers}\n\n{first[: len(first) // 2]} {second[len(second) // 2 :]}".encode("latin-1")
            member = tarfile.TarInfo(f"sraa/{FOLDERS[place * len(FOLDERS) // len(names)]}/{number}")
            member.size = len(post)
            archive.addfile(member, io.BytesIO(post))


def rehearsal() -> dict:
    with tempfile.TemporaryDirectory() as folder:
        write_archive(archive := Path(folder) / "sraa.tar.gz")
        with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            url = f"http://127.0.0.1:{server.server_port}/sraa.tar.gz"
            words = [sys.executable, "-c", FROM_ANOTHER_ADDRESS, url, "strategy=dynamic_unc", "dataset=sraa"]
            begun, bare = time.perf_counter(), os.environ | {"AAL_CACHE": f"{folder}/cache", "AAL_DATA": ""}
            subprocess.run(words, cwd=folder, env=bare, check=True, stdout=sys.stderr)
            server.shutdown()
        (summary,) = Path(folder).glob("outputs/**/summary.json")
        scores = json.loads(summary.read_text())["final"]["auc"]
        return {
            "seconds": time.perf_counter() - begun,
            "peak_mb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024,
            "archive_mb": archive.stat().st_size // 2**20,
            "trials": len(scores),
            "auc": float(np.mean(scores)),
        }
