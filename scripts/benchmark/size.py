"""Large input, through the real commands: the time to the first question, and the most memory that they take."""

import csv
import gzip
import html
import io
import json
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import suppress
from itertools import count, islice
from pathlib import Path

import httpx
import numpy as np
from openpyxl import Workbook

from aal.data.short_texts import AgNews
from aal.utils import limits

AAL = [sys.executable, "-m", "aal"]
CLASSES = ["world", "sports", "business", "technology"]
CAP = 4 << 30


def documents(words=40):
    """Endless different texts of about so many words: the start of one news item, and the ends of others like it."""
    dataset, rng = AgNews().load(), np.random.default_rng(0)
    by_class = [
        [it.split() for it, own in zip(dataset.items, dataset.targets, strict=True) if own == n] for n in range(4)
    ]
    for number in count():
        own = by_class[number % 4]
        picks = rng.integers(len(own), size=words // 20 or 1).tolist()
        parts = [own[picks[0]][: min(20, words)], *(own[pick][-20:] for pick in picks[1:])]
        yield " ".join(word for part in parts for word in part) + f" {number}"


def write(path, header, rows, most_bytes=None):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer, size = csv.writer(file), 0
        writer.writerow(header)
        for row in rows:
            if most_bytes and (size := size + sum(len(str(cell).encode()) + 4 for cell in row)) > most_bytes:
                break
            writer.writerow(row)
    return path


class Command:
    def __init__(self, folder, *arguments, capped=False):
        environment = os.environ | {"AAL_CACHE": str(folder / "cache")}
        cap = (lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))) if capped else None
        self.start, self.printed, self.peak_mb = time.perf_counter(), "", 0
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "preexec_fn": cap}
        self.process = subprocess.Popen([*AAL, *map(str, arguments)], cwd=folder, env=environment, **options)
        threading.Thread(target=self._watch, daemon=True).start()

    def port(self):
        for line in self.process.stdout:
            self.printed += line
            if found := re.search(r"Open http://.*:(\d+)/", line):
                return found[1]
        return None

    def finish(self):
        self.printed += self.process.stdout.read()
        status = self.process.wait()
        result = {"seconds": time.perf_counter() - self.start, "peak_mb": self.peak_mb}
        return result | ({"ended": f"{status}: {self.printed.strip().splitlines()[-1]:.160}"} if status else {})

    def _watch(self):
        """The usage that the system reports at the end would count this process too, from before the exec."""
        with suppress(OSError):
            while found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text()):
                self.peak_mb = int(found[1]) // 1024
                time.sleep(0.05)


def labelled(folder, file, *words, answers=30, capped=False):
    """Start cold, answer some questions a second apart, and search."""
    options = ["--workspace", "w", "--classes", ",".join(CLASSES), "--port", 0, "--no-browser", "--token", "t"]
    server, facts = Command(folder, "label", file, *options, *words, capped=capped), {}
    if port := server.port():
        try:
            address, headers = f"http://127.0.0.1:{port}/api/", {"Authorization": "Bearer t"}
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=600) as client:
                question, waits = client.get("next").raise_for_status().json(), []
                facts["first_question"] = time.perf_counter() - server.start
                for _ in range(answers):
                    time.sleep(1)
                    answer = {"query": question["query"], "label": CLASSES[question["item"] % 4], "seconds": 8}
                    start = time.perf_counter()
                    client.post("answer", json=answer).raise_for_status()
                    question = client.get("next").raise_for_status().json()
                    waits.append(1e3 * (time.perf_counter() - start))
                start = time.perf_counter()
                client.get("browse", params={"text": "oil"}).raise_for_status()
                facts |= {"median_wait_ms": float(np.median(waits)), "first_search": time.perf_counter() - start}
                facts["encoder"] = (client.get("progress").json()["encoder"] or {}).get("stage")
        finally:
            server.process.send_signal(signal.SIGINT)
    result = server.finish()
    return facts | {key: value for key, value in result.items() if key != "seconds" or not facts}


def first_question(rows, features):
    with tempfile.TemporaryDirectory() as name:
        file = write(Path(name) / "in.csv", ["id", "text"], enumerate(islice(documents(), rows)))
        return {"file_mb": file.stat().st_size >> 20} | labelled(Path(name), file, f"features={features}", answers=60)


def predicted(rows, jobs=1):
    import aal

    with tempfile.TemporaryDirectory() as name:
        folder, texts = Path(name), list(islice(documents(12), 2_000))
        labels = [CLASSES[n % 4] if n < 200 else None for n in range(2_000)]
        aal.Classifier(["features=lsa"]).fit(texts, labels).save(folder / "m.aal")
        write(folder / "in.csv", ["id", "text"], enumerate(islice(documents(12), rows)))
        return Command(folder, "predict", "m.aal", "in.csv", "--out", "out.csv", "--jobs", jobs).finish()


def at_limit(name, share):
    """Under a cap of 4 GB, on input of this share of a limit."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file, *words = INPUTS[name](folder / "in.csv", share)
        if name == "simulation":
            return Command(folder, "dataset=file", f"dataset.path={file}", *words, capped=True).finish()
        if name == "added":
            first = write(folder / "first.csv", ["text"], zip(islice(documents(30), 100)))
            labelled(folder, first, answers=1)
            added = Command(folder, "add", file, "--workspace", "w", capped=True).finish()
            return added if "ended" in added else labelled(folder, first, answers=12, capped=True) | {"add": added}
        return labelled(folder, file, *words, answers=12, capped=True)


def _bytes(words):
    def make(path, share):
        return [write(path, ["text"], zip(documents(words)), share * limits.BYTES.allowed * (1 if share < 1 else 1.05))]

    return make


def _numbers(width):
    def make(path, share):
        rng, rows = np.random.default_rng(0), int(share * limits.NUMBERS.allowed / width)
        return [write(path, [f"x{n}" for n in range(width)], (rng.normal(size=width).round(3) for _ in range(rows)))]

    return make


def _mixed(path, share):
    rng, rows = np.random.default_rng(0), int(share * limits.MIXED_CELLS.allowed / 10)
    cells = ([*(f"c{it}" for it in rng.integers(150, size=6)), *rng.normal(size=3), text] for text in documents())
    write(path, list("abcdefghij"), islice(cells, rows))
    return [path, "--use", ",".join("abcdefghij")]


def _mixed_text(path, share):
    rows = ([number % 7, text] for number, text in enumerate(documents(400)))
    return [write(path, "ab", rows, share * limits.MIXED_CHARACTERS.allowed), "--use", "a,b"]


def _one_json_value(path, share):
    records, size = [], 0
    for number, text in enumerate(documents(12)):
        records.append({"id": number, "text": text, "meta": {"seen": [1, 2]}})
        if (size := size + len(json.dumps(records[-1])) + 2) > share * limits.RECORD.allowed:
            break
    (path := path.with_suffix(".json.gz")).write_bytes(gzip.compress(json.dumps({"data": records}).encode(), 1))
    return [path]


def _simulation(path, share):
    rows = ([text, CLASSES[number % 4]] for number, text in enumerate(documents()))
    write(path, ["text", "label"], rows, share * limits.SIMULATED.allowed * 1.06)
    return [path, "strategy=recommended", "trials=1", "budget=300", "checkpoints=2"]


def _workbook(path, share):
    """Written by hand, since openpyxl shares no texts, as spreadsheets do."""
    texts, size = [], 0
    for text in documents(80):
        texts.append(f"<si><t>{html.escape(text)}</t></si>")
        if (size := size + len(texts[-1].encode())) > share * limits.SHEET_TEXTS.allowed:
            break
    rows = (f'<row r="{n + 1}"><c r="A{n + 1}" t="s"><v>{n}</v></c></row>' for n in range(len(texts)))
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path := path.with_suffix(".xlsx"), "w") as archive:
        members = {name: source.read(name) for name in source.namelist()}
        kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
        part = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
        members["[Content_Types].xml"] = members["[Content_Types].xml"].replace(b"</Types>", part.encode())
        members["xl/sharedStrings.xml"] = f"<sst {space}>{''.join(texts)}</sst>"
        members["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{''.join(rows)}</sheetData></worksheet>"
        for name, content in members.items():
            archive.writestr(name, content)
    return [path]


def _added(path, share):
    return [write(path, ["text"], zip(islice(documents(), int(share * limits.ADDED.allowed / 566))))]


def _ranked(path, share):
    write(path, ["text"], zip(islice(documents(), int(share * limits.RANKED.allowed / 41))))
    return [path, "goal=find", "goal.label=sports"]


INPUTS = {
    "bytes": _bytes(40),
    "long_documents": _bytes(2_800_000),
    "rows": lambda path, share: [write(path, ["text"], zip(islice(documents(12), int(share * limits.ROWS.allowed))))],
    "numbers": _numbers(20),
    "columns": lambda path, share: _numbers(int(share * limits.COLUMNS.allowed))(path, min(share, 1)),
    "mixed": _mixed,
    "mixed_text": _mixed_text,
    "json_value": _one_json_value,
    "simulation": _simulation,
    "find": _ranked,
    "workbook": _workbook,
    "added": _added,
}
