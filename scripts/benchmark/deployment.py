"""What leaves a workspace: the encoder's speed, the light model, ONNX files, the server and unfamiliar rows."""

import asyncio
import csv
import json
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from product import AAL
from sklearn.metrics import roc_auc_score
from tasks import Task, loaded, suite_task, task

import aal
from aal.data.download import locate
from aal.data.short_texts import CLINC_SHA256, CLINC_URL
from aal.features.sentence_model import SentenceModel
from aal.learners.deployment import deployed, examples_in
from aal.learners.saving import save_model
from aal.storage.cache import uncached

ENCODER, TOKENS, LABELS = "intfloat/e5-small-v2", 128, 600
ALONE = """
import json, sys, time
start = time.perf_counter()
import onnxruntime
onnxruntime.disable_telemetry_events()
session = onnxruntime.InferenceSession(sys.argv[1])
session.run(["label"], {"text": ["One row"]})
seconds, peak = time.perf_counter() - start, [it.split()[1] for it in open("/proc/self/status") if "VmHWM" in it][0]
print(json.dumps([seconds, int(peak) // 1024, session.run(["label"], {"text": json.load(sys.stdin)})[0].tolist()]))
"""


def per_second(work, items) -> float:
    with uncached():
        work(items[:2])
        start = time.process_time()
        work(items[2:])
        return (len(items) - 2) / (time.process_time() - start)


def fitted(job: Task):
    """Return the model of an export after random true labels, and its estimator."""
    learner, estimator = job.learner(0), job.assembler.estimator_on(job.pool)
    for item in np.random.default_rng(0).permutation(len(job.pool))[:LABELS].tolist():
        learner.teach(item, job.labels[item])
    return estimator.predictor(estimator.labels_for(learner.log.labels, predicting=True)), estimator


def accuracy(model, job: Task) -> float:
    return float(np.mean(np.array(model.predict(job.test), object) == job.test_labels))


def encoding(dataset: str, count: int) -> dict:
    items = loaded(dataset).items
    texts = [items[item] for item in np.random.default_rng(0).permutation(len(items))[:count]]
    model = SentenceModel.named(ENCODER, None, TOKENS, quick=True)
    own, plain = per_second(model.encode, texts), per_second(lambda it: model.network.encode(model.prompted(it)), texts)
    return {"aal": own, "sentence_transformers": plain, "ratio": own / plain}


def eight_bits(dataset: str, size: int, test_size: int) -> dict:
    """The student's accuracy with the quick encoder, and with the exact one."""
    jobs = {it: task(dataset, size, test_size, "features=pretrained", f"features.quick={it}") for it in (True, False)}
    return {f"quick={quick}": accuracy(fitted(job)[0], job) for quick, job in jobs.items()}


def light(name: str, compared: int) -> dict:
    """The ONNX files run in an environment that has ONNX Runtime alone, on the first `compared` test items."""
    job, found = suite_task(name), {}
    model, estimator = fitted(job)
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-m", "venv", bare := Path(scratch, "bare")], check=True)
        subprocess.run([bare / "bin/pip", "install", "-q", "onnxruntime"], check=True)
        for kind in ("full", "light"):
            own, texts = deployed(model, job.pool, estimator.labels, kind == "light"), list(job.test[:compared])
            for suffix in ("aal", "onnx"):
                save_model(own, path := Path(scratch, f"m.{suffix}"), examples_in(job.pool))
                found[f"{kind}_{suffix}_mb"] = path.stat().st_size / 1e6
            command = [bare / "bin/python", "-I", "-c", ALONE, path]
            seconds, peak, labels = json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))
            timed = [f"{n} {text}" for n, text in enumerate(job.test[: 100 if kind == "full" else None])]
            found[kind] = {
                "accuracy": round(accuracy(own, job), 3),
                "per_second": round(per_second(own.predict, timed)),
                "onnx_same": np.mean(np.array(labels) == own.predict(texts)),
                "onnx_start": round(seconds, 2),
                "onnx_start_mb": peak,
            }
    return found


def unfamiliar() -> dict:
    """The pool has 4,000 of CLINC's queries that are in scope, and 1,000 of those have labels.

    Its intents are of unequal sizes, and those of the test part are not. So other training rows are tried too.
    """
    job, file = suite_task("clinc"), locate("clinc/data_imbalanced.json", CLINC_URL, CLINC_SHA256, None)
    new, labels = [text for text, _ in json.loads(file.read_bytes())["oos_test"]], np.full(len(job.pool), None)
    labelled = np.random.default_rng(0).permutation(len(labels))[:1_000]
    labels[labelled] = job.labels[labelled]
    dataset = loaded("clinc")
    alike = sorted({dataset.items[row] for row in np.flatnonzero(~dataset.is_test)} - {*job.pool.items})[::4]
    learner, found = aal.pool_learner(job.pool.items, labels=labels), {}
    with tempfile.TemporaryDirectory() as folder:
        for kind in ("full", "light"):
            learner.save(path := Path(folder, "m.aal"), light=kind == "light")
            scores = (model := aal.load_model(path)).unfamiliar([*job.test, *new])
            found[f"{kind}_alike_flagged"] = np.mean(model.unfamiliar(alike) > 1)
            is_new = np.arange(len(scores)) >= len(job.test)
            shares = {"familiar_flagged": np.mean(scores[~is_new] > 1), "new_flagged": np.mean(scores[is_new] > 1)}
            found |= {f"{kind}_{key}": it for key, it in ({"auroc": roc_auc_score(is_new, scores)} | shares).items()}
    learner.close()
    return found


def resident_mb(process: subprocess.Popen) -> int:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[0]) // 1024


def served(rows: int = 1_000_000, clients: int = 20, batch: int = 100) -> dict:
    """Banking77's light model. The clients run on the same machine, and `aal predict` gets a fifth of the rows."""
    import httpx

    job = suite_task("banking77")
    (model, estimator), memory = fitted(job), []

    def texts(start: int, count: int) -> list[str]:
        return [f"{job.test[n % len(job.test)]} {n}" for n in range(start, start + count)]

    async def client(address: str, starts, server) -> None:
        async with httpx.AsyncClient(headers={"Authorization": "Bearer t"}, trust_env=False, timeout=60) as http:
            for start in starts:
                reply = await http.post(f"{address}predict", json={"items": texts(start, batch)})
                assert len(reply.raise_for_status().json()["labels"]) == batch
                memory.extend([resident_mb(server)] * (start % (rows // 10) == 0))

    async def everyone(address: str, server) -> None:
        starts = iter(range(0, rows, batch))
        await asyncio.gather(*(client(address, starts, server) for _ in range(clients)))

    with tempfile.TemporaryDirectory() as folder:
        deployed(model, job.pool, estimator.labels, light=True).save(path := Path(folder, "m.aal"))
        with (file := Path(folder, "in.csv")).open("w") as out:
            csv.writer(out).writerows([text] for text in ["text", *texts(0, rows // 5)])
        start = time.perf_counter()
        subprocess.run([*AAL, "predict", path, file, "--out", f"{folder}/out.csv"], check=True, capture_output=True)
        predicting = rows // 5 / (time.perf_counter() - start)
        with subprocess.Popen([*AAL, "serve", path, "--port=0", "--token=t"], stdout=subprocess.PIPE, text=True) as it:
            try:
                address, start = re.findall(r"http://\S+/", it.stdout.readline())[0], time.perf_counter()
                asyncio.run(everyone(address, it))
                serving = rows / (time.perf_counter() - start)
            finally:
                it.send_signal(signal.SIGINT)
    return {"predict": predicting, "serve": serving, "ratio": serving / predicting, "mb_by_tenth": [*memory]}
