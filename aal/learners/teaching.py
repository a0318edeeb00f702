"""Guesses about the unlabelled pool teach each reading what the names, the labels and the other readings know."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from aal.features.tfidf import unit_length
from aal.learners.panel import Panel, names_voice
from aal.learners.trust import trust_in_names, weighed
from aal.learners.voices import Evidence, Voice, chorus, spread
from aal.models.mix import Mix
from aal.models.self_trained import centred_log
from aal.protocols import Matrix
from aal.records import ENCODER, TERMS, WORDS, Array

TAUGHT_BY = {WORDS: 0.3, TERMS: 1.0, ENCODER: 1.0}
"""The weight of what each reading learns from guesses, until the answers say otherwise."""
ROUNDS_FOR_NAMES = 2  # With labels there is one, since more drift towards the pool's topics.
RECENT = 1_000  # The labels that judge the voices.
LABELS_SAY, HEAVIEST_LABEL = 0.4, 20  # A class's labels weigh this share of its guesses, within limits.
GUESSES_PER_LABEL, FEWEST_GUESSES = 2, 10  # With so many guesses, a class has half of the teaching's gain.
SMOOTHING, SHRINKAGE = 0.1, 2.0
WIDEST_DISCRIMINANT = 1_100  # Wider rows go by the classes' means, since their covariance is slow to invert.
RARE_BOOST = 0.5  # This power of a class's share is taken off its odds, or a rare one would seldom be likeliest.


def taught(panel: Panel, evidence: Evidence, unlabelled: Array, share: float) -> tuple[Voice, Mix | None]:
    """Return the best voice, and the best mix without the encoder if it has one.

    `unlabelled` marks those rows of the evidence's sample. `share` is the weight to expect for what guesses teach.
    """
    recent = evidence.of_the_last(RECENT)
    names = _from_names(recent, share)
    voices = [names.rescaled(trust_in_names(names.held_out, recent.targets)), *panel.voices(recent, RECENT)]
    teacher, _ = weighed(voices, recent.targets, np.append(1.0, panel.expected_weights()), 1.0)

    shares = softmax(teacher.sample, axis=1).mean(axis=0)
    guesses = (teacher.sample - RARE_BOOST * np.log(shares + 1e-9)).argmax(axis=1)
    guessed, labels = (np.bincount(it, minlength=evidence.classes) for it in (guesses[unlabelled], evidence.targets))
    label_weights = np.clip(LABELS_SAY * guessed / np.maximum(labels, 1), 1, HEAVIEST_LABEL)[evidence.targets]
    pupils = []
    for reading, rows in evidence.sample.items():
        of_guesses = _sums(rows, guesses, evidence.classes, unlabelled)
        of_labels = _sums(evidence.labelled[reading], evidence.targets, evidence.classes, label_weights)
        # A pupil is judged by what it would have learned without the labelled items.
        pupils.append(Voice.linear(reading, _learned(of_guesses + of_labels, rows), recent, _learned(of_guesses, rows)))

    expected = _expected(evidence, share) * np.nan_to_num(spread(teacher.sample), posinf=1.0) + 1e-6
    together, _ = weighed([teacher.standardised(), *pupils], recent.targets, expected, expected / 2)
    gain = _gain(guessed, labels)
    final = teacher.rescaled(1 - gain) + together.rescaled(gain)
    words = _placed(_without_encoder(final, evidence), guesses).mix if ENCODER in evidence.sample else None
    return _placed(final, guesses), words


def naive_bayes(sums: Array) -> Array:
    """From each class's sum of rows to log-likelihoods of shape (terms, classes), centred over the classes."""
    counts = sums.T + 1e-9
    # Smoothing in proportion to a class's size keeps rare words from all pointing to the small classes.
    counts += SMOOTHING * len(sums) * counts.sum(axis=0) / max(counts.sum(), 1e-9)
    return centred_log(counts / counts.sum(axis=0) * len(counts)).astype(np.float32)


def _from_names(evidence: Evidence, share: float) -> Voice:
    """What the names and the pool come to. No label has a part in it, so wrong ones cannot wear it down."""
    voice = names = names_voice(evidence)
    named = np.any(list(evidence.named.values()), axis=0)
    for _ in range(ROUNDS_FOR_NAMES if named.any() else 0):
        guesses = voice.sample.argmax(axis=1)
        pupils = [
            Voice.linear(reading, _learned(_sums(rows, guesses, evidence.classes, named[guesses]), rows), evidence)
            for reading, rows in evidence.sample.items()
        ]
        voice = chorus([names.rescaled(0.5), *pupils], _expected(evidence, share)).standardised()
    return voice


def _expected(evidence: Evidence, share: float) -> Array:
    pupils = np.array([TAUGHT_BY[reading] for reading in evidence.sample])
    return np.append(1 - share, share * pupils / pupils.sum())


def _sums(rows: Matrix, targets: Array, classes: int, weights: Array) -> Array:
    """Return each class's weighted sum of rows."""
    sums = csr_array((weights.astype(np.float32), (targets, np.arange(len(targets)))), (classes, len(targets))) @ rows
    return sums if isinstance(sums, np.ndarray) else sums.toarray()


def _learned(sums: Array, rows: Matrix) -> Array:
    """From each class's sum of rows to weights: naive Bayes for counts, and a linear discriminant for vectors."""
    if not isinstance(rows, np.ndarray) and rows.data.min(initial=0) >= 0:
        return naive_bayes(sums) * sums.any(axis=1)
    if not isinstance(rows, np.ndarray) or rows.shape[1] > WIDEST_DISCRIMINANT:
        return unit_length(sums).T
    some = rows[:: max(1, len(rows) // 2_000)].astype(np.float32)
    covariance = some.T @ some / len(some)
    covariance += (SHRINKAGE * covariance.diagonal().mean() + 1e-9) * np.eye(len(covariance), dtype=np.float32)
    weight = np.linalg.solve(covariance, sums.T)
    return weight / np.sqrt(np.maximum((weight * sums.T).sum(axis=0), 1e-9))


def _gain(guessed: Array, labels: Array) -> Array:
    """Guesses tell little where they are few beside the labels, be it of a class or of all the others."""
    own, rest = (guessed, labels), (guessed.sum() - guessed, labels.sum() - labels)
    return np.minimum(*(some / (some + GUESSES_PER_LABEL * known + FEWEST_GUESSES) for some, known in (own, rest)))


def _placed(voice: Voice, guesses: Array) -> Voice:
    """Move each class's boundary to where a normal mixture of the guessed classes has it: towards a gap in the pool.

    Answers alone cannot tell a large class from one that the annotator is too ready to give. The move can undo the
    bias that the answers gave a class, but goes no further.
    """
    classes = voice.sample.shape[1]
    counts, scores = np.bincount(guesses, minlength=classes), voice.sample - voice.sample.mean(axis=1, keepdims=True)
    if np.count_nonzero(counts) < 2:
        return voice
    means = _sums(scores, guesses, classes, 1 / counts[guesses])
    own = means.diagonal()
    rest = (scores.sum(axis=0) - own * counts) / (len(scores) - counts)
    slope = np.average((own - rest) / ((scores - means[guesses]).var(axis=0) + 1e-9), weights=counts)
    prior = (1 - RARE_BOOST) * np.log(counts + 1) / max(1.0, slope * (1 - 1 / classes))
    shift = prior - (own + rest) / 2
    shift, bias = np.where(counts > 0, shift - shift[counts > 0].mean(), 0), scores.mean(axis=0)
    return voice.rescaled(1.0, shift.clip(np.minimum(0, -bias), np.maximum(0, -bias)))


def _without_encoder(voice: Voice, evidence: Evidence) -> Voice:
    mix = voice.mix.without(ENCODER)
    return Voice(mix, mix.scores(evidence.sample), voice.held_out)
