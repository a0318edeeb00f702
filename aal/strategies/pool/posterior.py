"""What the labels leave unknown, by a Gaussian process on the embeddings (Rasmussen and Williams 2006, section 2.2).

Its covariance depends on which items are labelled, and not on their labels, so it is known before an answer.
"""

from __future__ import annotations

import torch
from torch import Tensor

from aal.models.kernel import whitened


def squared_distances(rows: Tensor, others: Tensor) -> Tensor:
    lengths = rows.square().sum(dim=1, keepdim=True) + others.square().sum(dim=1)
    return lengths.addmm_(rows, others.T, alpha=-2).clamp_(min=0)


def covariance(rows: Tensor, labelled: Tensor, first: int, gamma: float = 0.75, noise: float = 0.1) -> Tensor:
    """Return that of the `first` rows with all the rows, of shape (first, rows). Before any label, a variance is 1.

    >>> places = torch.tensor([[1.0, 0.0], [-1.0, 0.0]])
    >>> covariance(places, places[:1], 2).diagonal()
    tensor([0.0909, 0.9977])
    """

    def kernel(some: Tensor, others: Tensor) -> Tensor:
        return squared_distances(some, others).mul_(-gamma).exp_()

    root = torch.linalg.cholesky(kernel(labelled, labelled) + noise * torch.eye(len(labelled), device=rows.device))
    explained = whitened(root, kernel(rows, labelled))
    return kernel(rows[:first], rows).addmm_(explained[:first], explained.T, alpha=-1)
