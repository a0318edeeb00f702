import pickle
import pkgutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

import aal
from aal import AalError
from aal.config.assemble import Assembler, pool_settings
from aal.items.kinds import item_set
from aal.models.logistic import Logistic
from aal.models.members import Member, Standardised
from aal.protocols import Storable
from aal.storage.codec import write_state
from aal.storage.tags import TAGS
from tests.helpers import SAMPLES, answer_all, demo

TEXTS, LABELS = demo()


def accuracy(learner):
    return np.mean(np.array(learner.predict(TEXTS[200:])) == LABELS[200:])


def test_learns_from_nothing_and_asking_twice_is_asking_once():
    learner = aal.pool_learner(TEXTS[:200], seed=0)
    assert learner.ask() == learner.ask()
    answer_all(learner, LABELS, 60)
    assert accuracy(learner) > 0.85
    assert learner.predict(TEXTS[:9]) == [learner.classes[n] for n in learner.predict_proba(TEXTS[:9]).argmax(axis=1)]


def test_the_unlabelled_pool_helps():
    known = [*LABELS[:30], *[None] * 1_470]
    texts = [*TEXTS[:200], *demo(1_600)[0][300:]]
    plain, polished = (
        aal.pool_learner(texts, overrides=[f"polish={name}"], labels=known) for name in ("none", "self_training")
    )
    assert accuracy(polished) > accuracy(plain)


def test_mistakes_are_refused_and_change_nothing():
    learner = aal.pool_learner(TEXTS[:20], ["a"])
    query = learner.ask()
    for label, seconds in [(["a"], 1), ("b", -1), ("b", float("nan"))]:
        with pytest.raises(AalError):
            learner.tell(query, label, seconds)
    assert (learner.ask(), learner.classes) == (query, ["a"])
    learner.tell(query, "a")
    with pytest.raises(AalError, match="use correct"):
        learner.tell(query, "a")


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"items": "one text"}, "Put it in a list"),
        ({"items": []}, "no items"),
        ({"items": ["a", 3]}, "Document 1"),
        ({"items": ["a"], "labels": ["x", "y"]}, "1 items but 2 labels"),
        ({"items": ["a"], "overrides": "strategy=random"}, "must be a list"),
        ({"items": ["a"], "overrides": ["strategy=feedback"]}, "stream_learner"),
        ({"items": [[1, 2]], "overrides": ["strategy=dynamic_unc"]}, "no first words"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(AalError, match=message):
        aal.pool_learner(**arguments)


def test_pandas_columns_go_by_position_and_tables_by_name():
    frame = pd.DataFrame({"text": ["good one", None, "bad one"], "label": [1, None, 0]}, index=[7, 3, 5])
    learner = aal.pool_learner(frame["text"], labels=frame["label"])
    assert (learner.labels, learner.ask()) == ([1, None, 0], None)

    rows, targets = load_iris(return_X_y=True, as_frame=True)
    learner = aal.pool_learner(rows)
    answer_all(learner, targets, 25)
    assert np.mean(learner.predict(rows[rows.columns[::-1]]) == targets) > 0.85


def test_inside_the_callers_own_hydra_program():
    import hydra

    with hydra.initialize(config_path=None, version_base="1.3"):
        assert aal.pool_learner(["one", "two"]).ask() is not None
        assert hydra.compose(overrides=["+mine=1"]).mine == 1


@pytest.fixture(scope="module")
def fresh_learner():
    assembler = Assembler(pool_settings(["batch_size=3"]), "text")
    pool = assembler.pool(item_set(TEXTS[:8] * 2))
    return lambda: assembler.pool_learner(pool)


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["ask", "tell", "correct", "teach"]),
            st.integers(0, 15),
            st.sampled_from([None, "NA", "b", 0]),
        )
    )
)
def test_any_order_of_calls_keeps_items_and_labels_matched(fresh_learner, steps):
    learner, expected = fresh_learner(), {}
    for action, item, label in steps:
        if action in ("ask", "tell") and (query := learner.ask()):
            assert expected.get(query.item) is None
            assert query.text.split(" […] ")[0] in TEXTS[query.item]
            if action == "tell":
                learner.tell(query, label)
                expected[query.item] = label
        elif action == "correct" and expected.get(item % 8) is not None:
            learner.correct(item, label)
            expected[item % 8] = label
        elif action == "teach" and label is not None:
            learner.teach(item, label)
            expected[item % 8] = label
        assert learner.labels == [expected.get(item % 8) for item in range(16)]


@pytest.mark.parametrize(
    "overrides", [[], ["strategy=dynamic_unc"], ["strategy=entropy"], ["model=forest"], ["model=mlp"]]
)
def test_a_saved_model_predicts_as_the_learner_does(tmp_path, overrides):
    learner = aal.pool_learner(TEXTS[:90], overrides=overrides, labels=[*LABELS[:30], *[None] * 60])
    learner.save(tmp_path / "model.aal")
    model = aal.load_model(tmp_path / "model.aal")
    assert model.classes == learner.classes
    assert model.predict_proba(TEXTS[200:]) == pytest.approx(learner.predict_proba(TEXTS[200:]), abs=1e-6)


class Foreign:
    def state(self):
        return {}

    @classmethod
    def from_state(cls, state):
        pytest.fail("a class that the user did not trust was built")


def test_loading_runs_no_code_and_names_what_is_wrong(tmp_path):
    path = tmp_path / "model.aal"
    for write, message in [
        (lambda: path.write_bytes(pickle.dumps({"format": 1})), "not saved by aal"),
        (lambda: path.write_bytes((SAMPLES / "model_1/recommended.aal").read_bytes()[:-5]), "damaged"),
        (lambda: write_state(path, {"format": 1, "model": Foreign()}), "If you trust it"),
        (lambda: write_state(path, {"format": 99}), "Upgrade aal"),
    ]:
        write()
        with pytest.raises(AalError, match=message):
            aal.load_model(path)


def test_many_questions_are_answered_in_any_order_and_asked_once():
    learner = aal.pool_learner(TEXTS[:12])
    queries = learner.ask_many(5)
    assert len({query.item for query in queries}) == 5
    assert (learner.ask_many(5), learner.ask_many(2), learner.ask()) == (queries, queries[:2], queries[0])
    learner.tell(queries[3], "a")
    learner.teach(queries[1].item, "b")
    rest = learner.ask_many(50)
    assert rest[:3] == [queries[0], queries[2], queries[4]] and len({query.item for query in rest}) == len(rest) == 10
    for query in reversed(rest):
        learner.tell(query, "a")
    assert learner.ask_many(3) == [] and None not in learner.labels
    with pytest.raises(AalError, match="whole number"):
        learner.ask_many(0)


def test_every_storable_class_has_a_tag_and_a_saved_model_holds_no_import_path(tmp_path):
    modules = (pkgutil.resolve_name(found.name) for found in pkgutil.walk_packages(aal.__path__, "aal."))
    classes = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    never_saved = (
        "aal.models.neutrality",
        "aal.oracles.reluctant",
        "aal.oracles.recorded",
        "aal.models.saved",
        "aal.protocols",
    )
    storable = {kind for kind in classes if issubclass(kind, Storable) and kind.__module__ not in never_saved}
    storable -= {Logistic, Member, Standardised}
    assert storable == {pkgutil.resolve_name(stored.home) for stored in TAGS.values()}
    aal.pool_learner(TEXTS[:30], labels=[*LABELS[:9], *[None] * 21]).save(tmp_path / "model.aal")
    assert b"aal." not in (tmp_path / "model.aal").read_bytes()


def test_a_part_from_a_later_release_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(TAGS, "lsa", TAGS["lsa"]._replace(version=9))
        aal.pool_learner(TEXTS[:9]).save(tmp_path / "model.aal")
    with pytest.raises(AalError, match=r"version 9 of lsa.*Upgrade"):
        aal.load_model(tmp_path / "model.aal")
