"""Feature matrices as torch tensors, dense or sparse, whichever multiplies faster."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from aal.protocols import Matrix
from aal.records import Array
from aal.utils.matrices import with_values

Features: TypeAlias = "Matrix | Tensor"
"""What a built-in model takes: a NumPy array, a SciPy matrix, or a tensor that is dense or sparse."""

SMALL = 400_000  # Up to this many cells, a dense product beats the sparse one's overhead.


def dense_if_faster(features: Matrix) -> Matrix:
    if isinstance(features, np.ndarray) or features.shape[0] * features.shape[1] > max(SMALL, 4 * features.nnz):
        return features
    return features.toarray()


def column_sums(features: Matrix, row_weights: Array, function: Callable[[Array], Array]) -> Array:
    """Return each column's weighted sum of a function of its values. The function must leave 0 as it is."""
    if isinstance(features, np.ndarray):
        return row_weights @ function(features)
    return with_values(features, function(features.data)).T @ row_weights


def as_matrix(features: Features) -> Matrix:
    """Bring a tensor to the host, where rows and columns are quick to pick."""
    if not isinstance(features, Tensor):
        return features
    features = features.detach().cpu()
    features = features.float() if features.dtype in (torch.float16, torch.bfloat16) else features
    if features.layout == torch.strided:
        return features.numpy()
    entries = features.to_sparse_coo().coalesce()
    rows, columns = entries.indices().numpy().astype(np.int32)
    return sparse.csr_array((entries.values().numpy(), (rows, columns)), tuple(features.shape))


def as_tensor(features: Features, device: torch.device) -> Tensor:
    if isinstance(features, Tensor):
        return (features.to_dense().float() if device.type == "mps" else features).to(device)
    features = dense_if_faster(features)
    if not isinstance(features, np.ndarray):
        if device.type != "mps":
            return _sparse_tensor(sparse.csr_array(features)).to(device)
        features = features.toarray()
    return torch.from_numpy(np.require(features, np.float32, ["C", "W"])).to(device)


def multiply(features: Matrix, weight: Tensor) -> Tensor:
    if isinstance(features, np.ndarray):
        return as_tensor(features, weight.device).to(weight.dtype) @ weight
    if weight.device.type == "cuda" or _is_quicker_in_torch(features, weight):
        return product(_sparse_tensor(sparse.csr_array(features)).to(weight), weight)
    return torch.from_numpy(features @ weight.cpu().numpy()).to(weight)


def product(matrix: Tensor, columns: Tensor) -> Tensor:
    """Multiply. Torch's sparse kernel for a vector is much faster than that for a matrix of one column."""
    return (matrix @ columns[:, 0])[:, None] if columns.shape[1] == 1 else matrix @ columns


def _is_quicker_in_torch(features: sparse.sparray, weight: Tensor) -> bool:
    is_plain = features.format == "csr" and features.dtype == np.float32 and weight.dtype == torch.float32
    return is_plain and features.nnz > SMALL and weight.shape[1] == 1 and weight.device.type == "cpu"


def _sparse_tensor(matrix: sparse.csr_array) -> Tensor:
    rows, columns = (torch.from_numpy(part.astype(np.int32, copy=False)) for part in (matrix.indptr, matrix.indices))
    values = torch.from_numpy(matrix.data.astype(np.float32, copy=False))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        return torch.sparse_csr_tensor(rows, columns, values, matrix.shape, check_invariants=False)


class Standardised:
    """A matrix with centred, scaled columns and a last column of ones. A sparse one stays sparse.

    Solvers take far fewer steps on it, since common words no longer all point the same way.
    """

    def __init__(self, features: Matrix, mean: Tensor, scale: Tensor) -> None:
        self.mean, self.scale = mean[:, None], scale[:, None]
        self.matrix = as_tensor(features, mean.device)
        self.is_dense = self.matrix.layout == torch.strided
        if self.is_dense:
            self.matrix = torch.nn.functional.pad((self.matrix - mean) / scale, (0, 1), value=1.0)
            self.transposed = self.matrix.T
        else:
            self.transposed = as_tensor(features.T, mean.device)

    def times(self, weight: Tensor) -> Tensor:
        if self.is_dense:
            return torch.mm(self.matrix, weight)
        plain = weight[:-1] / self.scale
        return product(self.matrix, plain) + (weight[-1:] - self.mean.T @ plain)

    def transposed_times(self, residual: Tensor) -> Tensor:
        if self.is_dense:
            return torch.mm(self.transposed, residual)
        total = residual.sum(dim=0, keepdim=True)
        return torch.cat([(product(self.transposed, residual) - self.mean * total) / self.scale, total])
