"""The members of a stack: a base model on one feature view, and the adapter that lets any classifier be one."""

from __future__ import annotations

import copy
import inspect
from functools import partial
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor

from aal.models import tensors
from aal.models.kernel import KernelRidge
from aal.models.linear import Linear
from aal.models.saved import Composite, SavedModule
from aal.models.tensors import as_matrix, as_tensor
from aal.models.training_set import Link, Logits, TrainingSet, inverse
from aal.protocols import Classifier, Predicts
from aal.records import TERMS, WORDS


@runtime_checkable
class BaseModel(Protocol):
    def learn(self, rows: Tensor, targets: Tensor, weights: Tensor, link: Link, left_out: Tensor) -> Tensor:
        """Fit on the parts of a `Rows`. Return the logits of the rows `left_out`, each by a fit on all the others."""

    def logits(self, rows: Tensor) -> Tensor:
        """Return shape (rows, classes), on any scale."""


class Member(Composite):
    """What a stack weighs. Shapes: it takes features by view, and its logits are (items, classes)."""

    held_out: Logits
    """Of the training set that it last learned."""

    def suits(self, data: TrainingSet) -> bool:
        """Whether the training set has what it learns from."""
        return True

    def learn(self, data: TrainingSet) -> None:
        raise NotImplementedError

    def reweighed(self, data: TrainingSet) -> TrainingSet:
        """Return the training set for the members after it, with what it has found the rows to be worth."""
        return data

    def logits(self, views: dict[str, Any]) -> Tensor:
        raise NotImplementedError

    def forget(self, view: str, data: TrainingSet) -> bool:
        """Do without a feature view from now on. Return whether it has any other."""
        raise NotImplementedError


class Members(Composite):
    def items(self) -> list[tuple[str, Member]]:
        return list(self.named_children())  # type: ignore[arg-type]

    def values(self) -> list[Member]:
        return [member for _, member in self.items()]

    def keep(self, names: list[str]) -> None:
        self._modules = {name: self._modules[name] for name in names}


class Standardised(Member):
    """Over the pool, each class's logit is 0 on average and their spread is 1, so that one prior suits any model."""

    scale: Tensor
    shift: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_empty("scale", "shift")

    def _standardise(self, raw: Logits, data: TrainingSet) -> None:
        typical = data.typical(raw)
        self.scale = inverse(data.link.spread(typical)).nan_to_num()
        self.shift = -typical.mean(dim=0).nan_to_num() * self.scale
        self.held_out = raw.affine(self.scale, self.shift)


class OnView(Standardised):
    """A base model that learns from every weighted row of a training set, under one feature view."""

    saved = ("view",)

    def __init__(self, model: Any = None, view: str = WORDS) -> None:
        super().__init__()
        model = Linear() if model is None else model
        self.model: Any
        self.model, self.view = model if isinstance(model, BaseModel | Linear) else Adapter(model), view

    def learn(self, data: TrainingSet) -> None:
        parts, is_taught = [data.labels], bool(data.pool.weights.any())
        # Beside labels, a name's row would say that its item lacks every other tag.
        if data.names.weights.any() and not (data.link.multi_label and data.labels.weights.any()):
            says_something = tensors.squared_lengths(data.names.views[self.view]).to(self.device) > 0
            parts.append(data.names.weighted(says_something[:, None]))
        parts += [data.pool] * is_taught
        features = tensors.joined([rows.views[self.view] for rows in parts])
        targets = torch.cat([rows.targets for rows in parts])
        weights = torch.cat([rows.weights.expand(-1, data.labels.weights.shape[1]) for rows in parts])
        if isinstance(self.model, Adapter):
            self.model.fit(features, targets, weights, data.link)
            self._borrow_held_out(data)
            return
        places, judged = torch.arange(len(targets), device=self.device), len(data.judges)
        left_out = [places[len(data.labels) - judged : len(data.labels)], *[places[-len(data.pool) :]] * is_taught]
        logits = self.model.learn(features, targets, weights, data.link, torch.cat(left_out))
        fitted = self.model.logits(data.pool.views[self.view])
        pool = logits[judged:] if is_taught else fitted
        self._standardise(Logits(logits[:judged], pool, fitted - pool), data)

    def logits(self, views: dict[str, Any]) -> Tensor:
        if self.view == TERMS and TERMS not in views:  # A strategy scores snippets by the featurizer's rows alone.
            return self.shift.new_zeros(views[WORDS].shape[0], len(self.shift))
        return self.model.logits(as_tensor(views[self.view], self.device)) * self.scale + self.shift

    def forget(self, view: str, data: TrainingSet) -> bool:
        return view != self.view

    def _borrow_held_out(self, data: TrainingSet) -> None:
        """Just any classifier cannot leave a row out, so a kernel model on the same view stands in for it."""
        stand_in = OnView(KernelRidge(C=1 if data.link.multi_label else 10), self.view).to(self.device)
        stand_in.learn(data)
        fitted = self.model.logits(data.pool.views[self.view])
        self._standardise(Logits(fitted[~data.is_unlabelled], fitted, torch.zeros_like(fitted)), data)
        pool = stand_in.held_out.pool if data.pool.weights.any() else self.held_out.pool
        self.held_out = Logits(stand_in.held_out.labels, pool, self.held_out.pool - pool)


class Adapter(SavedModule):
    """Any classifier as a base model. For tags there is a copy for each, fitted on two classes."""

    saved = ("models", "multi_label")

    def __init__(self, classifier: Classifier | None = None) -> None:
        super().__init__()
        self.new_model, self.multi_label = partial(copy.deepcopy, classifier), False
        self.models: list[Predicts | None] = []
        """None stands for a tag of which there was nothing to learn."""

    def fit(self, rows: Tensor, targets: Tensor, weights: Tensor, link: Link) -> None:
        self.multi_label = link.multi_label
        if link.multi_label:
            pairs = zip(targets.T, weights.expand_as(targets).T, link.centred(targets, weights).any(dim=0), strict=True)
            self.models = [self._fitted(rows, has.long(), 2, own) if varies else None for has, own, varies in pairs]
        else:
            self.models = [self._fitted(rows, targets.argmax(dim=1), targets.shape[1], weights[:, 0])]

    def logits(self, rows: Tensor) -> Tensor:
        matrix, even = as_matrix(rows), torch.full((rows.shape[0], 2), 0.5)
        found = [(even if it is None else it.predict_proba(matrix)).float().to(self.device) for it in self.models]
        if self.multi_label:
            return torch.stack([probabilities[:, 1] for probabilities in found], dim=1).logit(eps=1e-3)
        logarithms = (found[0] + 1e-9).log()
        return logarithms - logarithms.mean(dim=1, keepdim=True)

    def _fitted(self, rows: Tensor, targets: Tensor, classes: int, weights: Tensor) -> Classifier:
        model, known = self.new_model(), weights.nonzero()[:, 0]
        assert model is not None
        # A user's model may have no parameter for them, and then a class name counts as a whole label.
        takes_weights = "weights" in inspect.signature(model.fit).parameters and bool((weights[known] != 1).any())
        given = [weights[known].cpu()] * takes_weights
        model.fit(as_matrix(tensors.take(rows, known)), targets[known].cpu(), classes, *given)
        return model
