"""An option for every group, written against docs/extending.md as it was first released."""

import json

import numpy as np
import torch
from lightning import LightningModule

from aal.data.splits import Split
from aal.records import Dataset


class DoubtPerSecond:
    def __init__(self, rng, cost, neutrality, view, model, device, precision, size=5):
        self.rng, self.cost, self.neutrality, self.view, self.size = rng, cost, neutrality, view, size
        self.answers = 0
        assert hasattr(model, "fit") and torch.device(device).type == "cpu" and precision == "32-true"

    def select(self, state, count):
        self.answers = sum(answer.label is not None and answer.seconds != 0 for _, answer in state.history)
        assert len(state.targets) + len(state.unasked) + len(state.unanswered) <= len(state.pool.items)
        items = state.subsample(10, self.rng)
        if not len(items):
            return []
        rows, sizes = state.pool.rows[items], np.minimum(state.pool.words[items], self.size)
        self.neutrality.fit(rows, torch.from_numpy(sizes), torch.arange(len(items)) % 2 == 0)
        chance = self.neutrality(rows, torch.from_numpy(sizes)).numpy()
        assert state.student.predict_proba(rows).numpy().shape == (len(items), state.classes)
        value = (1 - state.probabilities(items).numpy().max(axis=1)) * chance / self.cost.expected(sizes)
        best = np.argsort(-value.round(3), kind="stable")[:count]
        return [state.pool.query(item, self.view, self.size) for item in items[best]]

    def diagnostics(self):
        return {"answers": self.answers}


class FarFromMean:
    threshold = None

    def refresh(self, state):
        assert len(state.features) == len(state.targets) == len(state.times) and state.is_feedback in (True, False)
        assert state.model.predict_proba(state.features).shape[1] == state.classes
        self.mean = state.features.mean(axis=0)

    def scores(self, features):
        return np.abs(features - self.mean).sum(axis=1)


class Centroids:
    def fit(self, features, targets, classes, weights=None):
        members = targets.numpy() == np.arange(classes)[:, None]
        self.centres = members @ features / np.maximum(members.sum(axis=1, keepdims=True), 1)

    def predict_proba(self, features):
        return torch.from_numpy(-((features[:, None] - self.centres) ** 2).sum(axis=2)).softmax(dim=1)

    def state(self):
        return {"centres": self.centres}

    @classmethod
    def from_state(cls, state):
        model = cls()
        model.centres = state["centres"]
        return model


class Letters:
    reads = ("text",)

    def fit(self, items):
        assert isinstance(items, list)
        return self.transform(items)

    def transform(self, items):
        return np.array([[text.count(letter) for letter in "aeo"] for text in items], np.float32).reshape(-1, 3)

    def state(self):
        return {}

    @classmethod
    def from_state(cls, state):
        return cls()


class Vowels:
    def load(self):
        texts = [f"{('a', 'o')[n % 2] * (1 + n % 3)} " * 8 + "e" * (n % 2) + f" {n}" for n in range(60)]
        return Dataset(texts, np.arange(60) % 2, ("a", "o"), "Vowels")


class Flat:
    unit = "seconds"

    def expected(self, sizes):
        return 2.0 + 0 * sizes


class Middle:
    name = "middle"

    def cut(self, text, size):
        words = text.split()
        start = (len(words) - size) // 2
        return text if len(words) <= size else " ".join(words[start : start + size])


class Share:
    share = 1.0

    def fit(self, features, sizes, answered):
        assert features.shape[0] == len(sizes) == len(answered)
        self.share = (float(answered.sum()) + 1) / (len(answered) + 1)

    def __call__(self, features, sizes):
        return torch.full((features.shape[0],), self.share)


class Shy:
    def prepare(self, knowledge):
        return {"knows": len(knowledge.items), "of": len(knowledge.pool), "classes": knowledge.classes}

    def answer(self, query, truth):
        return None if query.item % 5 == 0 else truth


class Thirds:
    def split(self, dataset, seed, trial):
        items = np.arange(len(dataset.targets))
        return Split(items[items % 3 != 0], items[items % 3 == 0])


class AsItIs:
    def __call__(self, state):
        return state.pool.features, state.student


class Notes:
    def log_trial(self, folder, trial):
        (folder / "trial.json").write_text(json.dumps([trial.number, len(trial.queries), len(trial.curve)]))

    def log_run(self, folder, trials, settings):
        noted = [len(trials), settings["seed"], settings["choices"]["strategy"], settings["strategy"]["size"]]
        (folder / "run.json").write_text(json.dumps(noted))


class Linear(LightningModule):
    def __init__(self, inputs, classes):
        super().__init__()
        self.layer = torch.nn.Linear(inputs, classes)

    def forward(self, rows):
        return self.layer(rows)

    def training_step(self, batch):
        features, targets, weights = batch
        return (weights * torch.nn.functional.cross_entropy(self(features), targets, reduction="none")).mean()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 0.1)
