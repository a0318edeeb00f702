"""Each model's `predict_proba`, for one item."""

from __future__ import annotations

import math
from functools import reduce, singledispatch
from operator import add
from typing import Any

import numpy as np
import torch

from aal.models import tensors
from aal.models.calibration import Calibrated, Optimism, Temperature
from aal.models.kernel import KernelRidge
from aal.models.linear import Linear
from aal.models.logistic import Logistic
from aal.models.members import Adapter, OnView
from aal.models.naive_bayes import NaiveBayes
from aal.models.scikit import ScikitClassifier
from aal.models.stacking import StackingClassifier
from aal.models.weak_supervision import ZeroShot
from aal.portable.features import times
from aal.portable.graph import FLOAT, INT, Graph, Sparse, Value, unsupported
from aal.records import WORDS


@singledispatch
def probabilities(model: Any, row: Any, graph: Graph) -> Value:
    raise unsupported(f"A {type(model).__name__}")


@singledispatch
def logits(model: Any, row: Any, graph: Graph) -> Value:
    raise unsupported(f"A stack with a {type(model).__name__}")


@probabilities.register
def _(model: StackingClassifier, row: Any, graph: Graph) -> Value:
    views = row if isinstance(row, dict) else {WORDS: row}
    model = model.for_views(views)
    scores = _less_optimism(logits(model, views, graph), model.optimism, views)
    return graph.Sigmoid(scores) if model.multi_label else _calibrated(scores, model.calibration, model.classes)


@probabilities.register
def _(model: Calibrated, row: Any, graph: Graph) -> Value:
    found = probabilities(model.model, row, graph)
    return _calibrated(graph.Log(found), model.calibration, graph.Shape(found).cast(FLOAT))


@probabilities.register
def _(model: KernelRidge, row: Any, graph: Graph) -> Value:
    return graph.Softmax(logits(model, row, graph) * (2 + 2 * math.log(model.weight.shape[1])))


@probabilities.register
def _(model: Logistic, row: Any, graph: Graph) -> Value:
    if len(model.seen) < 2:
        return graph.constant(model.prior)
    scores = times(row, model.weight) + model.bias
    among_seen = graph.Sigmoid(graph.joined(0 - scores, scores)) if len(model.seen) == 2 else graph.Softmax(scores)
    unseen = model.prior.min().clamp(max=0.5 / len(model.prior)).repeat(len(model.prior))
    left = 1 - float(unseen[len(model.seen) :].sum())
    return graph.ScatterElements(unseen, model.seen.cpu(), among_seen * left)


@probabilities.register
def _(model: NaiveBayes, row: Any, graph: Graph) -> Value:
    table = torch.nn.functional.pad(model.likelihoods().log(), (1, 0)).flatten(1).T  # A missing value says nothing.
    starts = 1 + np.arange(model.counts.shape[1]) * (model.categories + 1)
    return graph.Softmax(graph.constant(table)[row + starts].sum() + model.log_prior())


@probabilities.register
def _(model: ScikitClassifier, row: Any, graph: Graph) -> Value:
    if (trees := model.trees) is None or isinstance(row, Sparse):
        raise unsupported("A scikit-learn model, other than a forest on dense features,")
    nodes, children = graph.constant(trees.roots), graph.constant(trees.children.ravel())
    column, threshold = graph.constant(trees.column), graph.constant(trees.threshold)
    for _step in range(trees.depth):
        nodes = children[
            2 * nodes + (graph.CastLike(row.cast(FLOAT), threshold)[column[nodes]] > threshold[nodes]).cast(INT)
        ]
    found = graph.constant(trees.probabilities.astype(np.float32))[nodes].sum() / len(trees.roots)
    return graph.ScatterElements(np.zeros(model.classes, np.float32), model.seen, found)


@logits.register
def _(model: StackingClassifier, row: Any, graph: Graph) -> Value:
    parts = zip(model.members.values(), model.combiner.weight, strict=True)
    return reduce(add, (logits(member, row, graph) * weight for member, weight in parts)) + model.combiner.bias


@logits.register
def _(model: ZeroShot, row: Any, graph: Graph) -> Value:
    return (logits(model.model, row, graph) * model.scale + model.shift) * model.trust


@logits.register
def _(model: OnView, row: Any, graph: Graph) -> Value:
    return logits(model.model, row[model.view], graph) * model.scale + model.shift


@logits.register
def _(model: Linear, row: Any, graph: Graph) -> Value:
    return times(row, model.weight)


@logits.register
def _(model: KernelRidge, row: Any, graph: Graph) -> Value:
    if isinstance(row, Sparse):
        raise unsupported("A kernel on sparse features", "Use features=lsa, or save a .aal file.")
    row = row.cast(FLOAT)
    nearness = 2 * (row @ model.values.T.contiguous()) - model.values.square().sum(dim=1) - (row * row).sum()
    return graph.Exp(graph.Min(nearness, np.float32(0)) * model.sharpness) @ model.weight


@logits.register
def _(model: Adapter, row: Any, graph: Graph) -> Value:
    even = graph.constant(torch.full([2], 0.5))
    found = [even if it is None else probabilities(it, row, graph) for it in model.models]
    if model.multi_label:
        chances = graph.Clip(graph.joined(*(it[1:] for it in found)), np.float32(1e-3), np.float32(1 - 1e-3))
        return graph.Log(chances / (1 - chances))
    logarithms = graph.Log(found[0] + 1e-9)
    return logarithms - graph.ReduceMean(logarithms)


def _calibrated(scores: Value, calibration: Temperature, classes: Any) -> Value:
    graph, smoothing = scores.graph, calibration.smoothing
    even = smoothing / classes if isinstance(classes, int) else graph.constant(smoothing) / classes
    return graph.Softmax(scores * calibration.scale) * (1 - smoothing) + even


def _less_optimism(scores: Value, optimism: Optimism, views: dict[str, Any]) -> Value:
    if not len(optimism.known) or optimism.view not in views:
        return scores
    graph, row = scores.graph, views[optimism.view]
    columns = row.columns if isinstance(row, Sparse) else row.places().where(row > 0)
    signature = graph.CumSum(graph.joined([0], tensors.marks_of(columns)), 0)[-1:]
    firsts = {mark: place for place, mark in reversed(list(enumerate(optimism.known.tolist())))}
    excess = np.vstack([optimism.excess.numpy(force=True), np.zeros_like(optimism.excess[:1].numpy(force=True))])
    return scores - graph.constant(excess)[signature.looked_up(firsts)[0]].cast(FLOAT)
