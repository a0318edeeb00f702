"""What a team waits for in a large workspace that has many answers."""

import json
import re
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import numpy as np
from product import AAL

from aal.annotations.events import Answered, Asked, body_of
from aal.data.imdb import Imdb
from aal.learners.random_checks import RandomChecks
from aal.storage.journal import INSERT
from aal.storage.workspace import Workspace

PEOPLE = ["ana", "ben", "chloe"]
OVERLAP = 0.1


@contextmanager
def served(*words):
    command = [*AAL, "label", *map(str, words), "--port", "0", "--no-browser", "--token", "t"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stdout if (found := re.search(r"Open (http://\S+/)", line)))
            client = httpx.Client(
                base_url=f"{address}api", headers={"Authorization": "Bearer t"}, trust_env=False, timeout=600
            )
            client.get("/about").raise_for_status()
            yield client
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()


def fill(folder: Path, labels: list[str], answers: int) -> None:
    """Write the journal that three people would have left, with its checks and second opinions."""
    items, rng = Workspace.open(folder).log.items, np.random.default_rng(0)
    reserve = RandomChecks(items, 0.1).reserve
    chosen, checks = iter(rng.permutation(np.setdiff1d(np.flatnonzero(items.askable), reserve))), iter(reserve)
    item = 0
    with closing(sqlite3.connect(folder / "journal.sqlite")) as database, database:
        for turn in range(answers):
            purpose = "second" if turn % 11 == 10 else "check" if turn % 11 == 4 else "chosen"
            item = item if purpose == "second" else next(checks if purpose == "check" else chosen)
            label, who = labels[item] if rng.random() < 0.9 else rng.choice(["neg", "pos"]), PEOPLE[turn % 3]
            asked = json.dumps(body_of(Asked(items.query(item), purpose)))
            number = database.execute(INSERT, (0, who, Asked.kind, asked)).lastrowid
            database.execute(INSERT, (0, who, Answered.kind, json.dumps(body_of(Answered(number, str(label), 8.0)))))


def waits(count: int, answers: int, features: str, rounds: int = 200, thinking: float = 0.5) -> dict:
    """Milliseconds, while the model is refitted, reviewed and encoded in the background as it always is."""
    dataset, rng = Imdb().load(), np.random.default_rng(0)
    texts, labels = [], []
    for item in rng.integers(len(dataset.items), size=count):
        words = dataset.items[item].split()
        begin = rng.integers(max(1, len(words) - 80))
        texts.append(" ".join(words[begin : begin + 80]))
        labels.append(dataset.classes[dataset.targets[item]])
    times: dict[str, list] = {"next": [], "search": [], "progress": []}

    @contextmanager
    def timed(name):
        start = time.perf_counter()
        yield
        times[name].append(1e3 * (time.perf_counter() - start))

    with tempfile.TemporaryDirectory() as name:
        (file := Path(name) / "reviews.jsonl").write_text("".join(json.dumps(text) + "\n" for text in texts))
        folder = Path(name) / "w"
        with served(file, "--workspace", folder, "--classes", "neg,pos", "--overlap", OVERLAP, f"features={features}"):
            pass
        fill(folder, labels, answers)
        with served("--workspace", folder) as client:
            open_for = {who: client.get("/next", headers={"X-Annotator": who}).json() for who in PEOPLE}
            for turn in range(rounds):
                time.sleep(thinking)
                question, headers = open_for[who := PEOPLE[turn % 3]], {"X-Annotator": who}
                body = {"query": question["query"], "label": labels[question["item"]], "seconds": 8}
                with timed("next"):
                    client.post("/answer", json=body, headers=headers).raise_for_status()
                    open_for[who] = client.get("/next", headers=headers).raise_for_status().json()
                with timed("progress"):
                    client.get("/progress", headers=headers).raise_for_status()
                words = rng.choice(texts[rng.integers(count)].split(), rng.integers(1, 4))
                with timed("search"):
                    client.get("/browse", params={"text": " ".join(words)}, headers=headers).raise_for_status()
    return {f"{name}_p{at}": float(np.percentile(it, at)) for name, it in times.items() for at in (50, 95)}
