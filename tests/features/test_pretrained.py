"""`features=pretrained`, on small models of word vectors, and once on the real default."""

import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import aal
from aal.experiment import slow_core
from aal.features import encoding
from aal.features.sentence_model import SentenceModel
from tests.helpers import TOPICS, accuracy, read_csv, simulate, topical, write_csv

TEXTS, LABELS = topical(500, named=False)
NEW, TRUTH = topical(300, seed=1, named=False)


@pytest.fixture(scope="module")
def apt(static_encoder):
    return static_encoder([*TEXTS, *NEW, *TOPICS], TOPICS)


def learner_with(folder, *overrides, texts=TEXTS):
    return aal.pool_learner(texts, TOPICS, ["features=pretrained", f"features.name='{folder}'", *overrides], seed=0)


def answer(learner, count):
    asked = []
    for _ in range(count):
        asked.append(learner.ask())
        learner.tell(asked[-1], LABELS[asked[-1].item], 6.0)
    return asked


def test_the_default_encoder_knows_the_names_and_gets_its_own_prompt(caplog, default_encoder):
    texts = [f"{opinion} Seen on day {day}." for day in range(8) for opinion in ("Wonderful.", "Dreadful.")]
    learner = aal.pool_learner(texts, ["negative", "positive"])
    assert learner.predict(["What a delight.", "Boring and awful."]) == ["positive", "negative"]
    model = learner.pool.encoding.encoder().model
    assert model.prefix == "query: " and not caplog.text
    assert not model.knows_the_language_of(["Die Lieferung ist leider wieder verspätet angekommen."])
    assert not model.knows_the_language_of(["包裹还没有到"])


def test_the_encoder_teaches_the_words_which_then_need_no_encoder(apt, tmp_path):
    folder = shutil.copytree(apt, tmp_path / "encoder")
    learner = learner_with(folder)
    assert accuracy(learner, NEW, TRUTH) > 0.7 > 0.35 > accuracy(aal.pool_learner(TEXTS, TOPICS), NEW, TRUTH)
    learner.save(tmp_path / "full.aal")
    learner.save(tmp_path / "light.aal", light=True)
    shutil.rmtree(folder)
    assert aal.load_model(tmp_path / "full.aal").predict_proba(NEW) == pytest.approx(learner.predict_proba(NEW))
    assert b"sentence_model" not in (tmp_path / "light.aal").read_bytes()
    assert accuracy(aal.load_model(tmp_path / "light.aal"), NEW, TRUTH) > 0.7


def test_an_unsuitable_encoder_loses_its_say(static_encoder, apt):
    poor, good = (
        learner_with(static_encoder([*TEXTS, *NEW, *TOPICS]), "batch_size=4"),
        learner_with(apt, "batch_size=4"),
    )
    words = aal.pool_learner(TEXTS, TOPICS, ["batch_size=4"], seed=0)
    for learner in (poor, good, words):
        answer(learner, 80)
    assert accuracy(poor, NEW, TRUTH) > accuracy(words, NEW, TRUTH) - 0.03 > 0.7
    weights = [learner.training.estimator.diagnostics() for learner in (poor, good)]
    shares = [1 / (1 + own["weight/kernel/words"] / own["weight/kernel/encoder"]) for own in weights]
    assert shares[0] < 0.3 < shares[1]


def test_a_resumed_learner_asks_the_same(apt, tmp_path):
    learner = learner_with(apt)
    answer(learner, 12)
    learner.checkpoint(tmp_path / "c.aal")
    assert learner.state().estimator.encoded is not None
    assert answer(aal.resume(tmp_path / "c.aal"), 10) == answer(learner, 10)


def test_the_first_question_does_not_wait_for_the_encoder(apt, monkeypatch):
    arrived, named = threading.Event(), SentenceModel.named
    monkeypatch.setattr(SentenceModel, "named", lambda *given: arrived.wait(60) and named(*given))
    learner = learner_with(apt)
    assert learner.ask() is not None and learner.pool.encoding.progress()["stage"] == "loading"
    arrived.set()
    assert accuracy(learner, NEW, TRUTH) > 0.7


def test_a_simulation_encodes_no_more_than_a_core_could_have(apt, tmp_path, monkeypatch):
    monkeypatch.setattr(slow_core, "MOST_TOKENS_PER_SECOND", 50)
    read, encode = set(), SentenceModel.encode
    monkeypatch.setattr(SentenceModel, "encode", lambda self, texts: read.update(texts) or encode(self, texts))
    file = write_csv(tmp_path / "in.csv", [["text", "label"], *zip(*topical(1_000), strict=True)])
    run = ["dataset=file", f"dataset.path='{file}'", "oracle=perfect", "strategy=recommended", "features=pretrained"]
    simulate(tmp_path, *run, f"features.name='{apt}'", "budget=100", "test_limit=20")
    seconds = sum(slow_core.TOKENS_PER_TEXT + len(text) / 4 for text in read if len(text) > 20) / 50
    assert 120 < seconds * (1 - 20 / len(read)) < 100 + 120
    assert read_csv(tmp_path / "diagnostics.csv")[0]["encoded"] == "0"


def test_a_prediction_takes_what_this_machine_can_encode_and_then_repeats(apt, monkeypatch):
    monkeypatch.setattr(slow_core, "MOST_TOKENS_PER_SECOND", 1)
    learner = learner_with(apt)
    assert learner.clone().labels.encoded == len(TEXTS)

    monkeypatch.setattr(encoding.Encoding, "run_ahead", lambda *_: None)
    hurried = learner_with(apt, "features.head_start=0")
    first = hurried.predict_proba(NEW)
    hurried.pool.encoding.wait([], 60)
    assert hurried.clone().labels.encoded == encoding.FEWEST and (hurried.predict_proba(NEW) == first).all()
    answer(hurried, 1)
    assert hurried.clone().labels.encoded == len(TEXTS)


def damaged(folder, how):
    file = folder / "model.safetensors"
    if how == "cut":
        file.write_bytes(file.read_bytes()[:-100])
    else:
        save_file({name: weight * np.nan for name, weight in load_file(file).items()}, file)
    return folder


@pytest.mark.parametrize("fault, cause", [("cut", "damaged"), ("nan", "damaged"), ("offline", "download")])
def test_without_its_encoder_it_says_why_in_one_line_and_goes_on(apt, tmp_path, monkeypatch, caplog, fault, cause):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    name = "nobody/nothing" if fault == "offline" else damaged(shutil.copytree(apt, tmp_path / "e"), fault)
    learner, words = learner_with(name), aal.pool_learner(TEXTS, TOPICS, seed=0)
    assert answer(learner, 12) == answer(words, 12) and learner.predict(NEW) == words.predict(NEW)
    (line,) = caplog.text.splitlines()
    assert cause in line and "words alone" in line


def test_an_encoder_for_another_language_is_suggested(apt, caplog):
    learner_with(apt, texts=[f"Das Paket kam Tag {day} zu spät" for day in range(9)]).predict(["x"])
    assert f"features.name={encoding.OTHER_LANGUAGES}" in caplog.text


def test_the_cache_goes_by_content_and_the_prompt_by_the_model(static_encoder, apt, tmp_path):
    own, moved = (SentenceModel.named(str(folder), None, 64) for folder in (apt, shutil.copytree(apt, tmp_path / "e")))
    assert own.vectors.path == moved.vectors.path and own.prefix == ""
    other = static_encoder([*TEXTS, *NEW, *TOPICS], seed=1, prompts={"query": "Find: ", "Classification": "Sort: "})
    shutil.copytree(other, tmp_path / "e", dirs_exist_ok=True)
    replaced = SentenceModel.named(str(tmp_path / "e"), None, 64)
    assert replaced.vectors.path != own.vectors.path and replaced.prefix == "Sort: "


@pytest.mark.parametrize("name", ["../outside.json", "/tmp/outside.json", "modeling.py", "pytorch_model.bin"])
def test_a_saved_encoder_holds_only_data_in_its_own_folder(name):
    with pytest.raises(aal.AalError, match="cannot hold"):
        SentenceModel.from_state({"files": {name: np.zeros(1, np.uint8)}, "prefix": "", "max_tokens": 8})


def test_a_script_that_ends_while_the_encoder_loads_waits_for_it_and_ends_well(apt):
    script = (
        "import aal, atexit; atexit.register(lambda: print(learner.pool.encoding.is_busy)); "
        f"learner = aal.pool_learner(['an ant', 'a bee'], overrides=['features.name={apt}'])"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout.split()[-1]) == (0, "False")
