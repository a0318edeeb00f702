"""A fitted forest as plain arrays, which can be saved without pickle and score one row quickly."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from aal.protocols import Matrix, State
from aal.records import Array


@dataclass(frozen=True)
class Trees:
    """All the trees' nodes, end to end. A leaf is its own child."""

    roots: Array
    children: Array
    column: Array
    threshold: Array
    probabilities: Array
    depth: int

    @classmethod
    def of(cls, estimator: Any) -> Self | None:
        from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

        if type(estimator) not in (RandomForestClassifier, ExtraTreesClassifier):
            return None
        trees = [member.tree_ for member in estimator.estimators_]
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        children = np.concatenate([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        return cls(
            roots,
            children=np.where(
                children < 0, np.arange(sizes.sum())[:, None], children + np.repeat(roots, sizes)[:, None]
            ),
            column=np.concatenate([tree.feature for tree in trees]).clip(min=0),
            threshold=np.concatenate([tree.threshold for tree in trees]),
            probabilities=np.concatenate([tree.value[:, 0] for tree in trees]),
            depth=max(tree.max_depth for tree in trees),
        )

    def predict_proba(self, features: Matrix) -> Array:
        column = self.column
        if not isinstance(features, np.ndarray):
            used, column = np.unique(column, return_inverse=True)
            features = features[:, used].toarray()
        values = features.astype(np.float32)  # As scikit-learn compares them.
        rows, nodes = np.arange(len(values)), np.repeat(self.roots[:, None], len(values), axis=1)
        for _ in range(self.depth):
            nodes = self.children[nodes, (values[rows, column[nodes]] > self.threshold[nodes]).view(np.int8)]
        return self.probabilities[nodes].mean(axis=0)

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(**state)
