"""`view=passage`, and learning from the words that were shown."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import dirichlet_multinomial, multinomial

import aal
from aal.features.views import Passage
from aal.items.words import GAP, count_words
from aal.models import tensors
from aal.models.keywords import Keywords
from aal.models.training_set import Rows, Softmax, TrainingSet
from tests.helpers import accuracy, buried, letters

CLASSES = ["up", "down"]


def test_it_finds_the_deciding_sentence_wherever_it_is_and_then_shows_little_else():
    texts, labels, deciding = buried(400)
    learner, shown = aal.pool_learner(texts, [0, 1], ["batch_size=2"]), []
    for _ in range(70):
        shown.append(query := learner.ask())
        is_there = deciding[query.item] in query.text
        learner.tell(query, CLASSES.index(labels[query.item]) if is_there else None, 5 + query.size / 8)
    assert np.mean([deciding[it.item] in it.text for it in shown[-30:]]) > 0.9
    assert np.median([it.size for it in shown[-30:]]) <= 30
    new, truth, _ = buried(200, seed=1)
    assert accuracy(learner, new, list(map(CLASSES.index, truth))) > 0.95


def test_it_shows_the_evidence_against_the_models_guess_too():
    texts, labels, deciding = buried(300)
    mixed = f"{texts[0]} {deciding[labels.index('up')]} {deciding[labels.index('down')]}"
    learner = aal.pool_learner([*texts, mixed], labels=[*labels[:100], *[None] * 201])
    shown = learner.state().informed(Passage()).cut(mixed, 32)
    assert "upx" in shown and "downx" in shown


WORDS = st.lists(st.sampled_from(["a", "bb.", "c,", "d!\n\n", "é", "今天好。", "…", "\t"]), min_size=1, max_size=120)


@given(WORDS, st.integers(1, 40), st.integers(0, 99))
def test_a_passage_is_the_documents_own_words_in_order_and_more_keeps_them(words, size, seed):
    text, rng = " ".join(words), np.random.default_rng(seed)
    shown = Passage(relevance=lambda parts: rng.random(len(parts))).cut(text, size)
    rest = text
    for run in shown.split(GAP):
        rest = rest[rest.index(run) + len(run) :]
    assert count_words(shown.replace(GAP, " ")) <= max(2 * size, size + 8)
    assert Passage.around(shown).cut(text, 1_000) == text


def test_more_of_a_passage_is_what_lies_around_it():
    sentences = [f"This is sentence {letters(n)}." for n in range(30)]
    shown = GAP.join([sentences[5], sentences[20]])
    assert Passage.around(shown).cut(" ".join(sentences), 24) == GAP.join(
        " ".join(sentences[at - 1 : at + 2]) for at in (5, 20)
    )


def fitted(shown, whole, targets):
    rows = {"shown": shown, "terms": whole}
    views = {
        name: tensors.as_tensor(torch.tensor(it).float().to_sparse(), torch.device("cpu")) for name, it in rows.items()
    }
    labels = Rows(views, torch.eye(3)[targets], torch.ones(len(targets), 1))
    model, unlabelled = Keywords(share=0.1), torch.ones(len(targets), dtype=torch.bool)
    model.learn(TrainingSet(Softmax(), labels, replace(labels, views={}), labels.weighted(0), unlabelled))
    return model


def test_a_keywords_weight_is_the_posterior_of_a_spike_and_a_slab():
    rng, targets = np.random.default_rng(0), np.arange(30) % 3
    shown = rng.random((30, 12)) < 0.2 + 0.6 * (targets[:, None] == np.arange(12))
    counts = shown.T @ np.eye(3)[targets]
    usual = (counts.sum(axis=0) + 1) / (counts.sum() + 3)
    for own, weight in zip(counts, fitted(shown, shown, targets).model.weight, strict=True):
        chances = dirichlet_multinomial.logpmf(own, usual, own.sum()), multinomial.logpmf(own, own.sum(), usual)
        slab, spike = softmax(np.log([0.1, 0.9]) + chances)
        assert weight.exp().numpy() * usual == pytest.approx(
            slab * (own + usual) / (own.sum() + 1) + spike * usual, 1e-3
        )


def test_keywords_learn_from_what_was_shown_and_are_judged_on_whole_documents_left_out():
    rng, targets = np.random.default_rng(0), np.arange(90) % 3
    whole = rng.random((90, 200)) < 0.2 + 0.6 * (targets[:, None] == np.arange(200))
    shown = whole & (rng.random((90, 200)) < 0.5) & (np.arange(200) != 2)
    model = fitted(shown, whole, targets)
    assert not model.model.weight[2].any() and model.model.weight[:2].argmax(dim=1).tolist() == [0, 1]
    for item in range(5):
        without = fitted(*(np.delete(it, item, axis=0) for it in (shown, whole, targets))).model.weight
        held_out = (model.held_out.labels[item] - model.shift) / model.scale
        assert held_out.numpy() == pytest.approx(whole[item] @ without.numpy(), abs=0.15)
        assert held_out[targets[item]] < (whole[item] @ model.model.weight.numpy())[targets[item]]
