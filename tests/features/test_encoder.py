"""These download intfloat/e5-small-v2 on first use."""

import numpy as np
import pytest

import aal
from aal.features import encoder

TEXTS = [f"{opinion} Seen on day {day}." for day in range(60) for opinion in ("A wonderful film.", "A dreadful film.")]
DESCRIBED = ["+features.descriptions.good='I loved it'", "+features.descriptions.bad='I hated it'"]


def test_it_starts_from_descriptions_encodes_lazily_caches_and_saves(tmp_path, monkeypatch):
    learner = aal.pool_learner(TEXTS, overrides=["features=encoder", *DESCRIBED])
    assert learner.ask() is not None
    assert len(learner.pool.features.vectors.get([f"query: {text}" for text in TEXTS])) == encoder.FIRST_DOCUMENTS
    new = ["What a delight.", "Boring and awful."]
    assert learner.predict(new) == ["good", "bad"]

    learner.save(tmp_path / "model.aal")
    monkeypatch.setattr(encoder, "_load", lambda *_: pytest.fail("the cache should have been used"))
    assert np.allclose(aal.load_model(tmp_path / "model.aal").predict_proba(new), learner.predict_proba(new))


def test_a_description_of_no_class_is_refused():
    with pytest.raises(aal.AalError, match="'good', which is not one of the classes"):
        aal.pool_learner(TEXTS[:4], ["neg", "pos"], ["features=encoder", *DESCRIBED])
