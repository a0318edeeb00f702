"""The simulated annotator is apart from the test part, and from what the learner expects."""

import numpy as np
import pytest

import aal
from aal.config.build import Builder
from aal.config.compose import compose
from aal.data.splits import Holdout
from aal.experiment.trials import Trials
from aal.oracles.base import experience_of
from aal.records import Dataset
from tests.helpers import demo, read_csv, simulate, write_csv

SMALL = ("dataset.documents=300", "oracle=perfect", "strategy=recommended", "batch_size=5")


@pytest.mark.parametrize(
    "overrides, experience",
    [
        ("dataset=imdb", "test"),
        ("dataset=sraa", "test"),
        ("dataset=imdb oracle=noisy", "own"),
        ("dataset=imdb oracle=calibrated", "own"),
        ("dataset=newsgroups oracle=reluctant", "own"),
        ("dataset=agnews", "none"),
    ],
)
def test_only_the_papers_presets_learn_from_the_test_part(overrides, experience):
    assert experience_of(Builder(compose(overrides.split()))("oracle")) == experience


@pytest.mark.parametrize("limit, test_limit", [(None, None), (30, None), (None, 20)])
def test_an_oracles_own_part_shares_no_text_with_the_pool_or_the_test_part(limit, test_limit):
    texts = [f"text {number % 150}" for number in range(400)]
    dataset = Dataset(texts, np.arange(400) % 2, ("a", "b"), "")
    data = Trials(dataset, Holdout(0.6), 0, "none", limit, test_limit, oracle_has_own_part=True).draw(0)
    assert data.knowledge.items and not set(data.knowledge.items) & {*data.test, *data.train}
    assert len(data.test) == (test_limit or limit or len(data.test))
    assert data.knowledge.targets.tolist() == [int(text.split()[1]) % 2 for text in data.knowledge.items]


def test_the_oracle_is_prepared_on_its_own_part(tmp_path, monkeypatch):
    from aal.experiment.pool_session import TestFeatures
    from aal.oracles.reluctant import Reluctant

    seen, prepare, keep = {}, Reluctant.prepare, TestFeatures.__init__
    monkeypatch.setattr(Reluctant, "prepare", lambda self, it: seen.update(own=it.items) or prepare(self, it))
    monkeypatch.setattr(TestFeatures, "__init__", lambda self, items: seen.update(test=items) or keep(self, items))
    simulate(tmp_path, "dataset.documents=400", "oracle=noisy", "budget=20")
    assert len(seen["own"]) > 80 < len(seen["test"]) and not set(seen["own"]) & set(seen["test"])


def test_random_checks_are_shown_whole_and_charged(tmp_path):
    simulate(tmp_path, *SMALL, "budget=400", "strategy.sizes=[5]", "strategy.whole=false")
    queries = read_csv(tmp_path / "queries.csv")
    assert [row["view"] == "whole" for row in queries] == [step % 10 == 9 for step in range(len(queries))]
    assert float(queries[9]["seconds"]) == pytest.approx(5 + 0.123 * len(demo()[0][int(queries[9]["item"])].split()))


@pytest.mark.parametrize("reader, start, word", [("slow", 5, 0.369), ("fast", 3.5, 0.0246)])
def test_a_reader_is_charged_their_own_pace_and_the_learner_finds_it(tmp_path, reader, start, word):
    simulate(tmp_path, *SMALL, "cost=learned", f"reader={reader}", "budget=700")
    queries = read_csv(tmp_path / "queries.csv")
    assert [float(row["seconds"]) for row in queries] == pytest.approx([start + word * int(q["size"]) for q in queries])
    assert float(read_csv(tmp_path / "diagnostics.csv")[-1]["seconds_per_word"]) == pytest.approx(word, abs=0.04)


def test_an_erratic_reader_scatters_around_the_expected_time():
    build = Builder(compose(["reader=erratic", "reader.breaks=0"]))
    reader, cost = build("reader"), build("cost")
    seconds = [reader.seconds(cost, aal.Query(0, "first", 100, "")) for _ in range(4_000)]
    assert np.mean(seconds) == pytest.approx(17.3, rel=0.05) and np.std(np.log(seconds)) == pytest.approx(0.7, rel=0.05)


def test_recorded_answers_are_played_back_and_never_learned_from_unasked(tmp_path):
    rng = np.random.default_rng(0)
    said = rng.choice(["0", "1", ""], 80).tolist()
    file = write_csv(
        tmp_path / "in.csv", [["x", "said", "label"], *zip(rng.random(80), said, [0, 1] * 40, strict=True)]
    )
    run = ["dataset=file", f"dataset.path='{file}'", "oracle=recorded", "strategy=random", "budget=30"]
    simulate(tmp_path, *run, "dataset.answers=said")
    assert all(row["answer"] == said[int(row["item"])] for row in read_csv(tmp_path / "queries.csv"))
    assert aal.load_model(tmp_path / "model.aal").columns == ("x",)
    with pytest.raises(aal.AalError, match=r"dataset\.answers"):
        simulate(tmp_path, *run)
