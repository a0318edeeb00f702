import numpy as np
import pytest
from scipy.stats import ttest_ind
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from aal import AalError
from aal.data.demo import Demo
from aal.data.splits import Holdout
from aal.experiment.metrics import score
from aal.experiment.session import Predictions
from aal.experiment.trials import Trials
from aal.oracles.base import Perfect
from tests.helpers import demo, read_csv, simulate, write_csv

SMALL = ("dataset.documents=300", "budget=200")


def test_scores_match_scikit_learn():
    rng = np.random.default_rng(0)
    probabilities, targets = rng.dirichlet(np.ones(3), 20)[rng.integers(20, size=200)], rng.integers(3, size=200)
    found = score(Predictions(probabilities, targets))
    assert found["auc"] == pytest.approx(roc_auc_score(targets, probabilities, multi_class="ovr"))
    assert found["balanced_accuracy"] == pytest.approx(balanced_accuracy_score(targets, probabilities.argmax(axis=1)))


def test_scores_when_a_class_is_missing():
    lacking = Predictions.aligned(
        np.array([[0.9, 0.1], [0.2, 0.8], [0.6, 0.4]]), ["a", "b"], tuple("abcd"), np.arange(3)
    )
    expected = {"auc": 2.5 / 3, "accuracy": 2 / 3, "balanced_accuracy": 2 / 3, "macro_f1": 5 / 9}
    assert score(lacking) == pytest.approx(expected | {"found": None, "file_accuracy": None, "micro_f1": None})


def test_the_run_folder(tmp_path):
    final = simulate(tmp_path, *SMALL, "trials=2", "batch_size=7", "logger=tensorboard", plots=True)["final"]
    queries = [row for row in read_csv(tmp_path / "queries.csv") if row["trial"] == "1"]
    seconds = [float(row["seconds"]) for row in queries]
    assert sum(seconds[:-1]) < 200 <= sum(seconds) == pytest.approx(final["spent"][1])
    assert 0 < final["labels"][1] == sum(row["answer"] != "" for row in queries) < final["queries"][1]
    assert all(row["answer"] in ("", demo()[1][int(row["item"])]) for row in queries)
    assert float(read_csv(tmp_path / "curve.csv")[-1]["auc"]) == final["auc"][1]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    tags = EventAccumulator(str(tmp_path)).Reload().Tags()
    assert {"score/auc", "answers/cant_tell_rate", "sizes/first_10"} <= set(tags["scalars"])


def test_a_stream_logs_beta_the_reward_and_the_rate(tmp_path):
    simulate(tmp_path, "strategy=feedback", "logger=tensorboard")
    tags = EventAccumulator(str(tmp_path)).Reload().Tags()["scalars"]
    assert {"strategy/beta", "strategy/reward", "strategy/query_rate"} <= set(tags)


def test_ctrl_c_keeps_the_finished_trials(tmp_path, monkeypatch):
    asked = iter(range(15))

    def answer(self, query, truth):
        if next(asked, None) is None:
            raise KeyboardInterrupt
        return truth

    monkeypatch.setattr(Perfect, "answer", answer)
    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path, "dataset=digits", "strategy=random", "budget=10", "trials=3")
    assert {row["trial"] for row in read_csv(tmp_path / "curve.csv")} == {"0"}


def test_strategies_share_their_split_and_seed_labels(tmp_path):
    starts = []
    for strategy in ("random", "uncertainty"):
        simulate(tmp_path, "dataset=digits", f"strategy={strategy}", "budget=2", "trials=2")
        starts.append([row for row in read_csv(tmp_path / "curve.csv") if row["queries"] == "0"])
    assert starts[0] == starts[1] and starts[0][0]["auc"] != starts[0][1]["auc"]


@pytest.mark.parametrize("strategy", ["dynamic_unc", "recommended", "feedback"])
def test_an_own_small_file_with_a_class_of_2_percent(tmp_path, caplog, strategy):
    caplog.set_level("INFO")
    rows = [row for number, row in enumerate(zip(*demo(450), strict=True)) if row[1] != "bug" or number < 18]
    path = write_csv(tmp_path / "own.csv", [["Message", "Kind"], *rows])
    summary = simulate(tmp_path, "dataset=file", f"dataset.path='{path}'", f"strategy={strategy}", "batch_size=20")
    assert summary["final"]["accuracy"][0] > 0.7
    assert "annotator is simulated" in caplog.text


def test_time_order_predicts_each_row_before_learning_it(tmp_path):
    rng = np.random.default_rng(0)
    path = write_csv(
        tmp_path / "noise.csv", [["x", "label"], *zip(rng.random(150), rng.choice(["a", "b"], 150), strict=True)]
    )
    forest = ["strategy=stream_recommended", "model.estimator.n_estimators=3", "rate=1", "split=time_order"]
    final = simulate(tmp_path, "dataset=file", f"dataset.path='{path}'", *forest)["final"]
    assert final["labels"] == [148] and final["accuracy"][0] < 0.65


@pytest.mark.long
def test_the_first_paper_on_imdb(real_data, tmp_path):
    real_data("aclImdb_v1.tar.gz")
    summary = simulate(tmp_path, "dataset=imdb", "strategy=dynamic_unc", "batch_size=10", "trials=3")
    assert summary["oracle"][0]["cant_tell"] == pytest.approx([0.53, 0.33, 0.24, 0.12, 0.13], abs=0.06)
    assert np.mean(summary["final"]["auc"]) >= 0.815


@pytest.mark.parametrize("name, file", [("thyroid", "ann-train.data"), ("pageblocks", "page-blocks.data.Z")])
def test_the_second_papers_method_beats_random_questions(real_data, tmp_path, name, file):
    """In the place of `feedback`, random questions would fail: they have no lead over other random ones."""
    real_data(file)

    def scores(*overrides):
        final = simulate(tmp_path, f"dataset={name}", "trials=15", "checkpoints=1", *overrides)["final"]
        assert max(final["queries"]) <= 100
        return final["balanced_accuracy"]

    def is_ahead(ours):
        return ttest_ind(ours, random, alternative="greater").pvalue < 0.025

    random = scores("strategy=stream_random")
    assert is_ahead(scores("strategy=feedback"))
    assert not is_ahead(scores("strategy=stream_random", "seed=1"))


def test_a_number_of_seed_labels_is_the_same_random_items_for_every_strategy():
    source = Trials(Demo(100).load(), Holdout(0.5), 0, 20, None)
    first, again, second = (set(source.draw(trial).seeds) for trial in (0, 0, 1))
    assert len(first) == 20 and first == again != second
    for wrong in (-1, 2.5, True, "many", 60):
        with pytest.raises(AalError, match="seed_labels"):
            Trials(Demo(100).load(), Holdout(0.5), 0, wrong, None).draw(0)


def test_ones_own_documents_are_counted_in_labels_and_get_true_answers(tmp_path, caplog):
    texts, labels = demo(80)
    path = write_csv(tmp_path / "own.csv", [["text", "label"], *zip(texts, labels, strict=True)])
    summary = simulate(tmp_path / "run", "dataset=file", f"dataset.path={path}", "budget=12", "seed_labels=5")
    assert (summary["unit"], summary["final"]["labels"]) == ("labels", [12])
    assert all(row["answer"] == labels[int(row["item"])] for row in read_csv(tmp_path / "run/queries.csv"))
    assert "Add oracle=calibrated cost=reading" in caplog.text
