import os
import pickle

import numpy as np
import pytest

import aal
from aal import AalError
from aal.config.compose import compose
from aal.config.kinds import is_stream
from aal.config.settings import options
from aal.storage.codec import read_state, write_state
from tests.helpers import RELEASE_1, ROOT, SAMPLES, demo

TEXTS, LABELS = demo(120)
TARGETS = np.random.default_rng(0).integers(3, size=600)
ROWS = np.random.default_rng(1).normal(size=(600, 4)) + TARGETS[:, None]
STREAMS = [name for name in options("strategy") if is_stream(compose([f"strategy={name}"]))]
POOLS = [name for name in options("strategy") if name not in STREAMS]
FOREST = "model.estimator.n_estimators=3"


def go_on(learner, count):
    asked = []
    for _ in range(count):
        asked.append(query := learner.ask())
        learner.tell(query, None if query.item % 4 == 0 else LABELS[query.item], 2 + query.size / 5 + query.item % 3)
    return asked


def pass_by(stream, places):
    asked = []
    for place in places:
        if stream.wants(ROWS[place]):
            stream.tell(ROWS[place], int(TARGETS[place] + (place > 300)) % 3)
            asked.append(place)
    return asked


def resumed(learner, tmp_path, **more):
    learner.checkpoint(tmp_path / "learner.aal")
    return aal.resume(tmp_path / "learner.aal", **more)


@pytest.mark.parametrize(
    "overrides",
    [
        *(f"strategy={name}" for name in POOLS),
        "strategy=dynamic_unc cost=learned neutrality=by_size model.solver=sgd batch_size=3",
        "strategy=comb batch_size=4",
        "neutrality=l1_logistic",
        f"model=forest {FOREST}",
        "strategy=uncertainty model=mlp model.steps=3 batch_size=6",
    ],
)
def test_a_resumed_pool_learner_asks_what_the_uninterrupted_one_asks(tmp_path, overrides):
    straight, broken = (aal.pool_learner(TEXTS, overrides=overrides.split(), seed=3) for _ in range(2))
    expected, asked = go_on(straight, 30), []
    for count in (0, 17, 13):
        asked += go_on(broken, count)
        if count == 17:
            broken.ask()  # A question that is open stays open.
        broken = resumed(broken, tmp_path)
    assert asked == expected
    assert (broken.classes, broken.labels) == (straight.classes, straight.labels)
    assert np.array_equal(broken.predict_proba(TEXTS), straight.predict_proba(TEXTS))


@pytest.mark.parametrize(
    "overrides",
    [
        *(f"strategy={name} rate=0.2" for name in STREAMS if name != "stream_recommended"),
        f"strategy=stream_recommended rate=0.3 stream.drift=3 {FOREST}",
        "strategy=feedback model.forget=0.05 budget=70",
        "strategy=stream_recommended model=l2_logistic stream.half_life=10",
    ],
)
def test_a_resumed_stream_learner_asks_what_the_uninterrupted_one_asks(tmp_path, overrides):
    settings = [*overrides.split(), "stream.memory=40", "stream.warm_up=200"]
    straight, broken = (aal.stream_learner(settings, seed=3) for _ in range(2))
    expected, asked = pass_by(straight, range(600)), []
    for places in np.split(np.arange(600), [0, 1, 90, 330]):
        asked += pass_by(broken, places)
        broken = resumed(broken, tmp_path)
    assert asked == expected and len(asked) > 20
    assert np.array_equal(broken.predict_proba(ROWS), straight.predict_proba(ROWS))


def test_rows_corrections_and_open_questions_are_kept(tmp_path):
    rows = np.where(np.arange(4) == np.arange(30)[:, None], np.nan, ROWS[:30])
    learner = aal.pool_learner(rows, [7, "seven"], labels=[7, "x", *[None] * 28])
    first, *still_open = learner.ask_many(3)
    learner.tell(first, "y")
    learner.correct(0, None)
    again = resumed(learner, tmp_path)
    assert (again.classes, again.labels, again.ask_many(2)) == ([7, "seven", "x", "y"], learner.labels, still_open)
    again.tell(still_open[1], 7)


@pytest.mark.parametrize(
    "overrides, folder",
    [("strategy=short_first", ROOT / "docs/example"), ("model=own features=own", RELEASE_1 / "own")],
)
def test_a_users_options_resume_given_their_folder(tmp_path, overrides, folder):
    learner = aal.pool_learner(TEXTS, overrides=overrides.split(), config_dir=folder)
    go_on(learner, 8)
    assert go_on(resumed(learner, tmp_path, config_dir=folder), 8) == go_on(learner, 8)
    with pytest.raises(AalError, match="config_dir"):
        aal.resume(tmp_path / "learner.aal")


def test_an_estimator_that_cannot_be_saved_is_refitted(tmp_path):
    (tmp_path / "model").mkdir()
    estimator = "{_target_: sklearn.neighbors.KNeighborsClassifier, n_neighbors: 1}"
    (tmp_path / "model/near.yaml").write_text(f"_target_: aal.models.scikit.ScikitClassifier\nestimator: {estimator}")
    learner = aal.pool_learner(ROWS[:30], overrides=["model=near"], labels=TARGETS[:30], config_dir=tmp_path)
    expected = learner.predict(ROWS)
    assert resumed(learner, tmp_path, config_dir=tmp_path).predict(ROWS) == expected


def test_the_model_is_refitted_where_the_features_come_out_otherwise(tmp_path):
    learner = aal.pool_learner(TEXTS, overrides=["strategy=uncertainty"], labels=[*LABELS[:40], *[None] * 80])
    expected = learner.predict(TEXTS)
    learner.checkpoint(path := tmp_path / "learner.aal")
    checkpoint = read_state(path)
    checkpoint["student"]["model"]["weight"] *= -1
    checkpoint["student"]["features"] = "another machine's"
    write_state(path, checkpoint)
    assert np.mean(np.array(aal.resume(path).predict(TEXTS)) == expected) > 0.97


def test_a_failed_write_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    learner = aal.pool_learner(TEXTS[:20])
    learner.checkpoint(path := tmp_path / "learner.aal")
    learner.teach(0, "bug")

    def full(_):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(AalError, match="No space left"):
        patch.setattr(os, "fsync", full)
        learner.checkpoint(path)
    assert (list(tmp_path.iterdir()), aal.resume(path).classes) == ([path], [])


def test_what_is_not_a_checkpoint_is_named(tmp_path):
    aal.pool_learner(TEXTS[:20]).checkpoint(good := tmp_path / "good.aal")
    path = tmp_path / "learner.aal"
    for write, message in [
        (lambda: None, "There is no checkpoint"),
        (lambda: path.write_bytes(pickle.dumps({"format": 1})), "not saved by aal"),
        (lambda: path.write_bytes(good.read_bytes()[:-5]), "damaged"),
        (lambda: path.write_bytes((SAMPLES / "model_1/recommended.aal").read_bytes()), "load_model"),
        (lambda: write_state(path, read_state(good) | {"format": 99}), "Upgrade aal"),
    ]:
        write()
        with pytest.raises(AalError, match=message):
            aal.resume(path)
    with pytest.raises(AalError, match=r"aal\.resume"):
        aal.load_model(good)


def test_a_checkpoint_names_no_class_and_cannot_choose_one(tmp_path):
    aal.pool_learner(TEXTS[:20], overrides=["model=forest", "view=any"]).checkpoint(path := tmp_path / "learner.aal")
    assert not any(word in path.read_bytes() for word in (b"aal.", b"sklearn", b"_target_"))
    checkpoint = read_state(path)
    checkpoint["settings"]["view"]["views"].append({"_target_": "pytest.fail"})
    checkpoint["settings"]["polish"]["_target_"] = "pytest.fail"
    write_state(path, checkpoint)
    aal.resume(path)

    learner = aal.pool_learner(TEXTS[:20], overrides=["model=l2_logistic", "model._target_=aal.models.L1Logistic"])
    with pytest.raises(AalError, match="Put it in a YAML file"):
        learner.checkpoint(path)
