"""What a user waits for: the start, a large file, and the next question."""

import http.client
import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from aal.data.imdb import Imdb

AAL = [sys.executable, "-m", "aal"]
JSON = {"Authorization": "Bearer t", "Content-Type": "application/json"}


def start_up() -> dict:
    def best_of_three(command, until=None):
        seconds = []
        for _ in range(3):
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
                seen = any(until and until in line for line in process.stdout)
                seconds.append(time.perf_counter() - start)
                process.kill()
            if until and not seen:
                raise RuntimeError(f"{command} never printed {until}")
        return min(seconds)

    # The run is the real one, with an oracle that prints when it is first asked.
    first_question = (
        "import sys; from aal.cli.main import main; from aal.oracles.reluctant import Reluctant; "
        "Reluctant.answer = lambda *_: print('ASKED', flush=True); main(sys.argv[1:])"
    )
    with tempfile.TemporaryDirectory() as folder:
        imdb = ["dataset=imdb", "strategy=dynamic_unc", f"hydra.run.dir={folder}"]
        return {
            "import_torch": best_of_three([sys.executable, "-uc", "import torch; print('OK')"], "OK"),
            "help": best_of_three([*AAL, "--help"]),
            "mistyped": best_of_three([*AAL, "strategy=dynamic_unk"]),
            "first_question": best_of_three([sys.executable, "-c", first_question, *imdb], "ASKED"),
        }


def next_question(answers: int = 2_000, thinking: float = 0.1) -> dict:
    """The time from sending an answer to having the next question, for a script much faster than any person."""
    dataset = Imdb().load()
    train = np.flatnonzero(~dataset.is_test)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "reviews.jsonl").write_text("".join(json.dumps(dataset.items[n]) + "\n" for n in train))
        command = [
            *AAL,
            "label",
            path,
            "--workspace",
            f"{folder}/w",
            "--classes",
            "neg,pos",
            "--port",
            "0",
            "--no-browser",
            "--token=t",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = next(found[1] for line in server.stdout if (found := re.search(r"Open http://.*:(\d+)/", line)))
                connection = http.client.HTTPConnection("127.0.0.1", int(port))

                def call(path, body=None):
                    connection.request("POST" if body else "GET", path, body and json.dumps(body), JSON)
                    return json.load(connection.getresponse())

                question, waits = call("/api/next"), []
                for _ in range(answers):
                    time.sleep(thinking)
                    label, start = dataset.classes[dataset.targets[train[question["item"]]]], time.perf_counter()
                    call(
                        "/api/answer", {"query": question["query"], "label": label, "seconds": 5 + question["size"] / 8}
                    )
                    question = call("/api/next")
                    waits.append(1e3 * (time.perf_counter() - start))
            finally:
                server.send_signal(signal.SIGINT)
                server.communicate()
    return {"median_ms": float(np.median(waits)), "p95_ms": float(np.percentile(waits, 95)), "most_ms": max(waits)}
