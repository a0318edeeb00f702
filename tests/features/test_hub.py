"""Downloads, from a hub of the test's own."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aal.features.hub import REVISIONS
from tests.helpers import ROOT

NAME = "intfloat/e5-small-v2"
PROGRAM = f"""
import pathlib, os
from aal.features.sentence_model import SentenceModel
load = lambda: SentenceModel.named({NAME!r}, None, 16).encode(["one two"]).tolist()
whole = load()
for file in sorted(pathlib.Path(os.environ["HF_HOME"]).glob("hub/*/snapshots/*/*")):
    if file.name in ("tokenizer.json", "model.safetensors", "modules.json"):
        file.resolve().unlink(), file.unlink()
        print(load() == whole)
"""


def test_the_default_model_comes_from_its_pinned_revision_and_half_a_download_is_completed(static_encoder, tmp_path):
    folder, asked = static_encoder(["one two three"]), []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            revision, _, name = self.path.partition("/resolve/")[2].partition("/")
            asked.append(revision)
            content = (folder / name).read_bytes() if (folder / name).is_file() else b""
            self.send_response(200 if content else 404)
            facts = {"ETag": hashlib.sha256(content).hexdigest()} if content else {"X-Error-Code": "EntryNotFound"}
            for key, value in (facts | {"X-Repo-Commit": REVISIONS[NAME], "Content-Length": len(content)}).items():
                self.send_header(key, value)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        own = {
            key: value for key, value in os.environ.items() if not key.startswith("HF_") and "proxy" not in key.lower()
        }
        own |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", PROGRAM], env=own, capture_output=True, text=True)
        hub.shutdown()
    assert done.stdout.split() == ["True"] * 3, done.stderr
    assert set(asked) - {""} == {REVISIONS[NAME]}


def test_every_default_model_is_pinned():
    lines = [line for file in (ROOT / "conf").rglob("*.yaml") for line in file.read_text().splitlines()]
    names = {line.split()[1] for line in lines if line.startswith("name: ")}
    assert len(names) == 2 and names <= REVISIONS.keys()
