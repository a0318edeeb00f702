"""Documents, one at a time."""

import pickle

import numpy as np
import pytest

import aal
from aal.learners import sample, stream
from aal.storage.cache import cache_folder
from aal.utils.digests import digest
from tests.helpers import TOPICS, accuracy, read_csv, simulate, topical, write_csv

TEXTS, LABELS = topical(900)


def feed(learner, span):
    asked = []
    for item in span:
        if learner.wants(TEXTS[item]):
            learner.tell(TEXTS[item], LABELS[item])
            asked.append(item)
    return asked


def test_it_asks_from_the_first_document_and_goes_on_alike_after_a_checkpoint(tmp_path):
    learner = aal.stream_learner(rate=0.1, classes=TOPICS)
    assert feed(learner, range(300))[0] == 0
    learner.checkpoint(tmp_path / "c.aal")
    assert feed(aal.resume(tmp_path / "c.aal"), range(300, 600)) == feed(learner, range(300, 600))
    learner.save(tmp_path / "m.aal")
    assert accuracy(aal.load_model(tmp_path / "m.aal"), TEXTS[600:], LABELS[600:]) > 0.8
    with pytest.raises(aal.AalError, match="one string for each"):
        learner.wants([1.0, 2.0])


def test_names_predict_before_any_label_and_wrong_ones_give_way_to_labels():
    def scored(descriptions, labels):
        learner = aal.stream_learner(["budget=1", "names=false"], descriptions=descriptions)
        for text in TEXTS[:513]:
            learner.wants(text)
        for text, label in zip(TEXTS[:labels], LABELS, strict=False):
            learner.tell(text, label)
        return accuracy(learner, TEXTS[600:], LABELS[600:])

    assert scored({topic: topic for topic in TOPICS}, 0) > 0.45
    assert scored(dict(zip(TOPICS, TOPICS[::-1], strict=True)), 40) > scored({}, 40) - 0.03


def test_the_simulator_asks_what_the_live_learner_asks(tmp_path):
    path = write_csv(tmp_path / "in.csv", [["text", "label"], *zip(TEXTS[:300], LABELS, strict=False)])
    data = "dataset=file", f"dataset.path={path}", "split=time_order", "seed_labels=none"
    simulate(tmp_path, "strategy=stream_recommended", *data, "rate=0.1")
    asked = [int(row["item"]) for row in read_csv(tmp_path / "queries.csv")]
    assert asked == feed(aal.stream_learner(rate=0.1, classes=TOPICS), range(300))


def test_what_it_holds_does_not_grow_and_its_words_follow_the_stream(monkeypatch):
    monkeypatch.setattr(stream, "DOCUMENTS", 100)
    monkeypatch.setattr(sample, "LONGEST_PAUSE", 100)
    learner, sizes = aal.stream_learner(["stream.memory=20", "reducer.dimensions=10"], rate=0.1), []
    for span in (range(450), range(450, 900)):
        feed(learner, span)
        sizes.append(len(pickle.dumps(learner)))
    assert sizes[1] < 1.1 * sizes[0]
    for text in TEXTS[:200]:
        learner.wants(f"{text} novelty")
    assert digest("novelti") in learner.features.tfidf.ngrams.stems


def test_an_encoder_knows_the_topics_from_a_few_labels_and_fills_no_disk(static_encoder, tmp_path, monkeypatch):
    monkeypatch.setenv("AAL_CACHE", str(tmp_path / "cache"))
    settings = ["features=pretrained", f"features.name={static_encoder(TEXTS, TOPICS)}"]
    scores = []
    for learner in (aal.stream_learner(rate=0.1), aal.stream_learner(settings, rate=0.1)):
        feed(learner, range(130))
        scores.append(accuracy(learner, TEXTS[600:], LABELS[600:]))
    assert scores[1] > scores[0] + 0.1 and not cache_folder().exists()
    learner.save(tmp_path / "m.aal")
    saved = aal.load_model(tmp_path / "m.aal")
    assert np.allclose(saved.predict_proba(TEXTS[:5]), learner.predict_proba(TEXTS[:5]), atol=1e-4)
