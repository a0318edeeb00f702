"""Each benchmark's contenders: a module, a function in it, and its arguments."""

import importlib
import re
from pathlib import Path

LIMITS = "bytes long_documents rows numbers columns mixed mixed_text json_value simulation find workbook added"
CONDITIONS = ("true", "cant_tell", "guesser", "useless")
TIMED_REVIEWS = ("Kitchenham_2010", "Bannach-Brown_2019")
HALF = "device.precision=bf16-mixed"  # Three times as fast, on a processor that has it.
ENCODERS = (
    "intfloat/e5-small-v2",
    *(f"sentence-transformers/{it}" for it in ("all-MiniLM-L6-v2", "all-MiniLM-L12-v2")),
)
ACCELERATED = ("model.solver=accelerated", "+neutrality.classifier.solver=accelerated")
NO_KERNEL = (
    "features=lsa",
    "model.base.kernel.landmarks=50",
)  # Validity does not rest on the student, and this one is quick.
READINGS = [
    *(f"strategy={name}" for name in ("feedback", "low_likelihood", "qbc_entropy", "low_lik_qbc", "stream_random")),
    "strategy=feedback strategy.threshold=0.5",
    "strategy=feedback features.tails=false",
    "strategy=feedback strategy.exploration=novelty strategy.reward=settled",
]
CASES = {
    "features": [("text", "ngrams_aal"), ("text", "ngrams_scikit_learn")],
    "trial": [("text", "trial_aal"), ("text", "trial_aal", *ACCELERATED), ("text", "trial_liblinear")],
    "cold": [("cold", "aal"), ("cold", "scikit_learn")],
    "refit": [("refit", "timed")],
    "simulate": [("screening", "command", tool, review) for review in TIMED_REVIEWS for tool in ("aal", "asreview")],
    "round": [("rounds", name) for name in ("aal_round", "small_text", "scikit_activeml")],
    "decision": [("streams", "decision", name) for name in ("aal", "river", "scikit_activeml")],
    "stream": [
        ("streams", "simulated", 100_000),
        ("streams", "simulated", 1_000_000),
        ("streams", "row_by_row", "aal", 1_000_000),
        ("streams", "row_by_row", "river", 50_000),
        ("streams", "row_by_row", "scikit_activeml", 10_000),
    ],
    "text_stream": [("streams", "documents", 20_000), ("streams", "documents", 200_000)],
    "criteria": [("criteria", "compared", case, overrides) for case in ("far", "late") for overrides in READINGS],
    "beta": [("criteria", "reaction", change) for change in ("none", "swapped", "new_class")],
    "few_labels": [
        ("few_labels", "compared", contender, dataset)
        for dataset in ("banking77", "agnews")
        for contender in ("aal_words", "aal_pretrained", "setfit", "small_text")
    ],
    "encoders": [("encoders", "encoder", name, HALF) for name in ENCODERS],
    "finetune": [
        ("finetune", contender, dataset)
        for dataset in ("banking77", "suite/emotions", "stance")
        for contender in ("aal", "setfit")
    ],
    "passages": [("passages", "trap", dataset) for dataset in ("suite/newsgroups", "suite/imdb")],
    "encoding": [
        *(("deployment", "encoding", *case) for case in (("imdb", 130), ("banking77", 600))),
        *(("deployment", "eight_bits", *case) for case in (("banking77", 1_000, 1_000), ("agnews", 700, 700))),
    ],
    "light": [("deployment", "light", *case) for case in (("banking77", 1_500), ("agnews", 600), ("imdb", 400))],
    "unfamiliar": [("deployment", "unfamiliar")],
    "serve": [("deployment", "served")],
    "feed": [("feed", "live")],
    "shares": [
        *(("shares", "shares", "stance", column, 10) for column in ("recorded", "confidence")),
        ("shares", "shares", "stance", "recorded", 200, "model.base.kernel.landmarks=100"),
        *(("shares", "shares", "stance", column, 200, *NO_KERNEL) for column in ("useless", "biased")),
        ("shares", "shares", "agnews", "none", 200),
    ],
    "themes": [("shares", "themes", "pretrained"), ("shares", "themes", "lsa"), ("shares", "waits")],
    "explanations": [("shares", "explanations", *case) for case in (("banking77", "pretrained"), ("imdb", "lsa"))],
    "sraa": [("sraa", "rehearsal")],
    "start": [("product", "start_up")],
    "scale": [("size", "first_question", rows, it) for it in ("pretrained", "lsa") for rows in (20_000, 1_000_000)],
    "predict": [("size", "predicted", *case) for case in ([500_000], [5_000_000], [500_000, 2])],
    "limits": [("size", "at_limit", name, share) for name in LIMITS.split() for share in (0.99, 1.02)],
    "find": [("screening", "compared", contender) for contender in ("asreview", "lsa", "pretrained")],
    "duplicates": [("duplicates", "found"), *(("duplicates", "timed", records) for records in (50_000, 500_000))],
    "finish": [
        ("stopping", "finish_banking77"),
        ("stopping", "finish", "agnews", 1_000, 60),
        ("stopping", "finish", "digits", 1_000, 40),
    ],
    "claims": [
        *(("claims", "find", it, recall) for recall in (0.8, 0.95) for it in (*CONDITIONS, "blind")),
        *(("claims", goal, it) for goal in ("finish", "settled") for it in CONDITIONS),
    ],
    "advice": [
        ("stopping", "advice", "demo", 1_200, 800, 300, 10),
        ("stopping", "advice", "rare_demo", 900, 500, 400, 10),
        ("stopping", "advice", "digits", 1_100, 700, 500, 10),
        ("stopping", "advice", "agnews", 4_000, 3_000, 600, 10),
        ("stopping", "advice", "imdb", 3_000, 3_000, 600, 10),
        ("stopping", "advice", "rare_agnews", 4_000, 3_000, 600, 5),
        ("stopping", "advice", "rare_imdb", 5_000, 7_000, 600, 5),
    ],
    "estimate": [
        ("stopping", "estimate", "agnews", 4_000, 3_000, 300, 80),
        ("stopping", "estimate", "imdb", 3_000, 3_000, 300, 60),
        ("stopping", "estimate", "banking77", 4_000, 3_000, 300, 60),
    ],
    "calibration": [
        ("student", "pool_calibration", dataset, features)
        for dataset in ("banking77", "agnews")
        for features in ("lsa", "pretrained")
    ],
    "votes": [("team", "convabuse"), *(("team", "guesser", votes) for votes in (2, 3, 4))],
    "suspects": [("team", "suspects", features) for features in ("lsa", "pretrained")],
    "suggest": [("team", "suggested", features) for features in ("lsa", "pretrained")],
    "project": [
        ("project", "waits", 100_000, answers, features)
        for features in ("lsa", "pretrained")
        for answers in (1_000, 10_000)
    ],
    "latency": [("product", "next_question", 100, 0.5), ("product", "next_question", 1_000)],
    "in_torch": [("student", "time_in_torch", *case) for case in (("banking77", 600), ("agnews", 300))],
    "many_labels": [
        ("student", f"many_labels_{where}", labels)
        for where in ("on_the_page", "in_a_script")
        for labels in (3_000, 30_000)
    ],
    "path": [("student", "one_answers_path")],
}


def measure(module: str, function: str, *arguments: object) -> dict:
    result = getattr(importlib.import_module(module), function)(*arguments)
    if (status := Path("/proc/self/status")).exists():
        result.setdefault("peak_mb", int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) // 1024)
    return {key: float(f"{value:.4g}") if isinstance(value, float) else value for key, value in result.items()}
