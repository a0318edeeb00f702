"""Kill a server while people answer, rename, label in bulk and add rows, and see that nothing acknowledged is lost."""

import itertools
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx

from aal.storage.workspace import Workspace
from tests.forked import Server
from tests.helpers import demo, write_csv

TEXTS, LABELS = demo(300)
BATCH = 3


def stem(name):
    """A class is renamed from "bug 1" to "bug 2"."""
    return name.split()[0]


class Ordeal:
    def __init__(self, folder, seed=0):
        self.folder, self.rng, self.numbers = folder, random.Random(seed), itertools.count(1)
        self.answers, self.names, self.bulks, self.rows, self.renames = {}, {}, {}, [], 0
        write_csv(folder / "in.csv", [["text"], *([text] for text in TEXTS)])
        self.words = ["in.csv", "--classes", "billing 0,bug 0,delivery 0", "features=ngrams", "logger=none"]

    @property
    def acknowledged(self):
        return {
            "answers": len(self.answers),
            "renames": self.renames,
            "bulks": len(self.bulks),
            "additions": len(self.rows) // BATCH,
        }

    def live_and_die(self):
        server, self.words = Server(self.folder, "label", *self.words, "--workspace", "w"), []
        try:
            with ThreadPoolExecutor(5) as threads:
                before = len(self.answers)
                actions = [self.answer, self.answer, self.rename, self.label_many, self.add]
                jobs = [threads.submit(self.repeat, it, server.client, str(at)) for at, it in enumerate(actions)]
                while len(self.answers) == before and not any(job.done() for job in jobs):
                    time.sleep(0.01)
                time.sleep(self.rng.uniform(0, 0.3))
                server.stop(signal.SIGKILL)
        finally:
            server.stop(signal.SIGKILL)
        assert [job.result() for job in jobs] == [None] * len(jobs)
        self.check(Workspace.open(self.folder / "w"))

    def repeat(self, action, client, who):
        def call(path, body=None):
            reply = client.request("POST" if body else "GET", f"/api/{path}", json=body, headers={"X-Annotator": who})
            return None if reply.status_code == 409 else reply.raise_for_status().json()

        with suppress(httpx.TransportError):
            while True:
                action(call, who)

    def answer(self, call, who):
        if (question := call("next"))["query"]:
            label = self.rng.choice(question["classes"])
            if call("answer", {"query": question["query"], "label": label, "seconds": 1}):
                self.answers[question["query"]] = (question["item"], stem(label), who)

    def rename(self, call, who):
        name, number = self.rng.choice(call("classes")["classes"])["name"], next(self.numbers)
        call("classes/rename", {"from": name, "to": f"{stem(name)} {number}"})
        self.names[stem(name)], self.renames = number, self.renames + 1

    def label_many(self, call, who):
        known = call("browse?count=1")
        items, label = self.rng.sample(range(30), 8), self.rng.choice(known["classes"])
        if (reply := call("label", {"items": items, "label": label, "seen": known["seen"]})) and reply["entry"]:
            self.bulks[reply["entry"]] = [stem(label)] * reply["changed"]

    def add(self, call, who):
        texts = [f"{self.rng.choice(TEXTS)[:80]} {next(self.numbers)}" for _ in range(BATCH)]
        call("items", {"rows": [{"text": text} for text in texts]})
        self.rows += texts

    def check(self, workspace):
        log, texts = workspace.log, workspace.log.items.values
        stored = {number: (it.item, stem(it.label), it.annotator) for number, it in log.answered.items()}
        assert self.answers.items() <= stored.items()
        numbers = {stem(name): int(name.split()[1]) for name in log.classes}
        assert len(log.classes) == 3 and all(numbers[name] >= number for name, number in self.names.items())
        bulks = {}
        for said in log.said:
            bulks.setdefault(said.entry, []).append(stem(said.label))
        assert all(bulks[entry] == labels for entry, labels in self.bulks.items())
        assert set(self.rows) <= set(texts) and (len(texts) - len(TEXTS)) % BATCH == 0
        assert workspace.source.table.texts(0)[len(TEXTS) :] == texts[len(TEXTS) :]


class FeedOrdeal:
    """One person answers while rows are added to the file that the server follows."""

    def __init__(self, folder, seed=0):
        self.folder, self.rng, self.answers = folder, random.Random(seed), {}
        self.words = ["--classes", "billing,bug,delivery", "features=lsa", "strategy=stream_random", "logger=none"]
        self.send(20)

    @property
    def acknowledged(self):
        return {"answers from a feed": len(self.answers)}

    def send(self, count):
        with (self.folder / "feed.txt").open("a") as feed:
            feed.writelines(f"{self.rng.choice(TEXTS)[:80]} {self.rng.random()}\n" for _ in range(count))

    def live_and_die(self):
        server, self.words = Server(self.folder, "label", "feed.txt", "--stream", *self.words, "--workspace", "w"), []
        killer = threading.Timer(self.rng.uniform(0, 1), server.process.signal, [signal.SIGKILL])
        before = len(self.answers)
        try:
            with suppress(httpx.TransportError):
                while True:
                    self.send(3)
                    if (question := server.client.get("/api/next").json())["query"]:
                        body = {"query": question["query"], "label": self.rng.choice(question["classes"])}
                        server.client.post("/api/answer", json=body).raise_for_status()
                        self.answers[question["query"]] = question["text"], body["label"]
                        if len(self.answers) == before + 1:
                            killer.start()
                    time.sleep(0.02)
        finally:
            server.stop(signal.SIGKILL)
        log = Workspace.open(self.folder / "w").log
        assert (
            self.answers.items() <= {n: (log.items.values[it.item], it.label) for n, it in log.answered.items()}.items()
        )
