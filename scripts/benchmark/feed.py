"""A live feed of messages to a bank, with a scripted person on the page. Halfway, a new class sets in."""

import json
import os
import re
import tempfile
import time
from pathlib import Path

import numpy as np
from project import served
from tasks import loaded

OLD = ("card_arrival", "exchange_rate", "pin_blocked", "request_refund", "top_up_failed", "terminate_account")
NEW, SHARE = "age_limit", 0.05
ROWS_PER_ANSWER = 2_000


def live(rows: int = 1_000_000, *overrides: str) -> dict:
    """The rows come as fast as they are taken, and the person answers once for each 2,000 and ten times as often at
    the start. The new class counts as asked about when one of its rows is on the screen.
    """
    dataset, rng = loaded("banking77"), np.random.default_rng(0)
    texts = {
        it: [dataset.items[n] for n in np.flatnonzero(dataset.targets == dataset.classes.index(it))]
        for it in (*OLD, NEW)
    }
    truth, new_rows, found, memory = {text: name for name, own in texts.items() for text in own}, 0, None, []
    with tempfile.TemporaryDirectory() as folder, (path := Path(folder, "feed.jsonl")).open("w", buffering=1) as feed:

        def send(count: int, share: float) -> int:
            names = np.where(rng.random(count) < share, NEW, rng.choice(OLD, count)).tolist()
            lines = (json.dumps({"text": texts[it][rng.integers(len(texts[it]))]}) + "\n" for it in names)
            feed.write("".join(lines))
            return names.count(NEW)

        send(sent := 2_000, 0)
        with served(path, "--stream", "--workspace", f"{folder}/w", "--classes", ",".join(OLD), *overrides) as client:
            (server,), start = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split(), time.perf_counter()
            while sent < rows:
                count = ROWS_PER_ANSWER // (10 if sent < 10 * ROWS_PER_ANSWER else 1)
                new_rows, sent = new_rows + send(count, SHARE * (2 * sent >= rows)), sent + count
                while client.get("/progress").json()["goal"]["counts"]["Rows passed"] < sent:
                    time.sleep(0.05)
                if (question := client.get("/next").json())["query"] is not None:
                    if (label := truth.get(question["text"])) == NEW and not found:
                        found = new_rows
                        client.post("/classes", json={"name": NEW})
                    body = {"query": question["query"], "label": label, "seconds": 4}
                    client.post("/answer", json=body).raise_for_status()
                if sent % (rows // 10) == 0:
                    memory += [int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{server}/status").read_text())[0]) >> 10]
            speed, answers = rows / (time.perf_counter() - start), client.get("/progress").json()["answers"]
        disk = sum(file.stat().st_size for file in Path(folder, "w").rglob("*")) / 1e6
    return {
        "per_second": speed,
        "answers": answers,
        "new_rows_until_asked": found,
        "mb_by_tenth": memory,
        "disk_mb": disk,
    }
