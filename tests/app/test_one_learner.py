"""The page drives the same learner as a script does."""

import threading

import pytest

import aal
from aal.features.encoding import Encoding
from aal.features.sentence_model import SentenceModel
from aal.learners import training
from aal.learners.pace import Pace
from aal.models import StackingClassifier
from aal.storage.workspace import Workspace
from tests.helpers import demo

TEXTS, LABELS = demo(150)
CLASSES = ["billing", "bug", "delivery"]


def reply(item, size):
    return None if item % 4 == 0 else LABELS[item], 2 + size / 5 + item % 3


def answer(client, **headers):
    question = client.get("/api/next", headers=headers).json()
    label, seconds = reply(question["item"], question["size"])
    body = {"query": question["query"], "label": label, "seconds": seconds}
    client.post("/api/answer", json=body, headers=headers).raise_for_status()
    return aal.Query(*(question[key] for key in ("item", "view", "size", "text")))


@pytest.fixture
def time_to_refit(monkeypatch):
    monkeypatch.setattr(training, "QUICK_REFIT", 60)


@pytest.mark.parametrize(
    "overrides",
    [
        "strategy=recommended",
        "strategy=dynamic_unc cost=learned",
        "strategy=comb",
        "strategy=exploration batch_size=3",
        "strategy=uncertainty model=forest model.estimator.n_estimators=3",
    ],
)
def test_the_page_and_the_api_ask_the_same_questions(open_service, time_to_refit, overrides):
    client, service = open_service(TEXTS, CLASSES, *overrides.split(), check_share=0)
    learner = aal.pool_learner(TEXTS, CLASSES, overrides.split())
    for _ in range(40):
        query = learner.ask()
        learner.tell(query, *reply(query.item, query.size))
        assert answer(client) == query
    stored = Workspace.open(service.workspace.folder).log
    kinds = [entry.kind for entry in stored.entries if entry.kind != "review"]  # A script reviews only on demand.
    assert kinds == [entry.kind for entry in learner.log.entries]
    assert stored.labels.history == learner.state().history


def test_the_page_goes_by_words_until_the_encoder_is_there_and_then_asks_as_the_api_does(
    open_service, time_to_refit, static_encoder, monkeypatch
):
    overrides = ["features=pretrained", f"features.name='{static_encoder(TEXTS)}'"]
    arrived, named = threading.Event(), SentenceModel.named
    monkeypatch.setattr(SentenceModel, "named", lambda *given: arrived.wait(60) and named(*given))
    client, _ = open_service(TEXTS, CLASSES, *overrides)
    assert len({answer(client).item for _ in range(12)}) == 12
    assert client.get("/api/progress").json()["encoder"]["stage"] == "loading"
    arrived.set()

    client, service = open_service(TEXTS, CLASSES, *overrides, check_share=0)
    service.interview.pool.encoding.wait([], 60)
    assert client.get("/api/progress").json()["encoder"]["done"] == len(set(TEXTS))
    learner = aal.pool_learner(TEXTS, CLASSES, overrides)
    learner.training.estimator.pace = Pace()  # The page uses all that is encoded, where a script goes by its answers.
    monkeypatch.setattr(Encoding, "is_busy", False)
    for _ in range(20):
        query = learner.ask()
        learner.tell(query, *reply(query.item, query.size))
        assert answer(client) == query
    assert service.interview.state().estimator.encoded is not None


def test_a_slow_refit_does_not_hold_up_the_next_question(open_service, monkeypatch):
    client, service = open_service(TEXTS, CLASSES, check_share=0)
    asked = [answer(client) for _ in range(8)]
    client.get("/api/next")
    finish, fit = threading.Event(), StackingClassifier.fit_set
    monkeypatch.setattr(training, "QUICK_REFIT", 0.01)
    monkeypatch.setattr(StackingClassifier, "fit_set", lambda *given: finish.wait() and fit(*given))
    try:
        asked += [answer(client) for _ in range(8)]
        assert len(service.interview.state().targets) < len(service.log.labels.targets)
    finally:
        finish.set()
    assert len({query.item for query in asked}) == 16
    monkeypatch.setattr(training, "QUICK_REFIT", 60)
    assert service.interview.state().targets == service.log.labels.targets


def test_a_model_that_cannot_be_copied_still_learns_and_one_that_fails_says_so(
    open_service, time_to_refit, monkeypatch
):
    client, service = open_service(TEXTS, CLASSES, check_share=0)
    service.interview.state()
    service.interview.training.estimator.plain.connection = threading.Lock()
    for _ in range(6):
        answer(client)
    assert service.interview.state().targets == service.log.labels.targets != {}

    monkeypatch.setattr(StackingClassifier, "fit_set", lambda *_: 1 / 0)
    service.interview.teach(1, "delivery")
    assert "division by zero" in client.get("/api/next").json()["error"]


@pytest.mark.parametrize("strategy", ["comb", "exploration"])
def test_a_bandit_learns_only_from_questions_that_were_answered(open_service, time_to_refit, strategy):
    client, service = open_service(TEXTS, CLASSES, f"strategy={strategy}", check_share=0)
    numbers = service.interview.strategy.diagnostics
    start = numbers()
    people = [{"X-Annotator": name} for name in "abcdefgh"]
    for person in people:
        client.get("/api/next", headers=person)
    assert numbers() == start
    seen = []
    for person in people * 3:
        answer(client, **person)
        seen.append(numbers())
    assert any(found != start for found in seen)
