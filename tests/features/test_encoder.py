"""`features=encoder`, which has no words beside it."""

import shutil

import numpy as np
import pytest

import aal
from aal.features import encoder
from tests.helpers import TOPICS, accuracy, topical

TEXTS, LABELS = topical(200, named=False)
DESCRIBED = [f"+features.descriptions.{topic.upper()}_1='{topic}xb {topic}xc {topic}xd'" for topic in TOPICS]


@pytest.fixture
def chosen(static_encoder):
    return ["features=encoder", f"features.name='{static_encoder(TEXTS, TOPICS)}'"]


@pytest.mark.parametrize("names", ["true", "false"])
def test_it_starts_from_descriptions_encodes_lazily_and_saves(chosen, tmp_path, monkeypatch, names):
    monkeypatch.setenv("AAL_CACHE", str(tmp_path))
    learner = aal.pool_learner(TEXTS, overrides=[*chosen, *DESCRIBED, f"names={names}"])
    assert learner.ask() is not None
    assert len(learner.pool.features.model.vectors.get(TEXTS)) == encoder.FIRST_DOCUMENTS
    assert accuracy(learner, TEXTS, [f"{label.upper()}_1" for label in LABELS]) > 0.6

    learner.save(tmp_path / "model.aal")
    with pytest.raises(aal.AalError, match="no word models"):
        learner.save(tmp_path / "model.aal", light=True)
    shutil.rmtree(learner.pool.features.name)
    assert np.allclose(aal.load_model(tmp_path / "model.aal").predict_proba(TEXTS), learner.predict_proba(TEXTS))


def test_a_description_of_no_class_is_refused(chosen):
    with pytest.raises(aal.AalError, match="'ANT_1', which is not one of the classes"):
        aal.pool_learner(TEXTS[:4], ["neg", "pos"], [*chosen, *DESCRIBED])
