"""Feature matrices as torch tensors, dense or sparse, and the few operations that torch lacks for sparse ones."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from aal.protocols import Matrix

Features: TypeAlias = "Matrix | Tensor"
"""What a built-in model takes: a NumPy array, a SciPy matrix, or a tensor that is dense or sparse."""


def as_tensor(features: Features, device: torch.device) -> Tensor:
    """Sparse rows become CSR. MPS has no such layout, so there they stay on the host."""
    if isinstance(features, np.ndarray):
        kind = np.int64 if features.dtype.kind in "iu" else np.float32
        return torch.from_numpy(np.require(features, kind, ["C", "W"])).to(device)
    if not isinstance(features, Tensor):
        matrix = sparse.csr_array(features)
        starts, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
        features = csr(starts, columns, values, matrix.shape[1])
    if is_dense(features):
        return (features.float() if features.is_floating_point() else features).to(device)
    with warnings.catch_warnings(action="ignore"):
        features = features.to_sparse_csr()
    features = csr(features.crow_indices(), features.col_indices(), features.values(), features.shape[1])
    return features if device.type == "mps" else features.to(device)


def as_matrix(features: Features) -> Matrix:
    """Bring a tensor to the host, for a model that is not torch's."""
    if not isinstance(features, Tensor):
        return features
    features = as_tensor(features.detach(), torch.device("cpu"))
    if is_dense(features):
        return features.numpy()
    parts = features.values(), features.col_indices(), features.crow_indices()
    return sparse.csr_array(tuple(part.numpy() for part in parts), tuple(features.shape))


def finest(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "mps" else torch.float64


def csr(starts: Tensor, columns: Tensor, values: Tensor, width: int) -> Tensor:
    """With 32-bit indices, which multiply fastest."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        shape = len(starts) - 1, width
        return torch.sparse_csr_tensor(starts.int(), columns.int(), values.float(), shape, check_invariants=False)


def is_dense(rows: Tensor) -> bool:
    return rows.layout == torch.strided


def entries(rows: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the row, the column and the value of each entry of a sparse matrix."""
    owners = torch.repeat_interleave(rows.crow_indices().diff().long(), output_size=len(rows.values()))
    return owners, rows.col_indices().long(), rows.values()


def mapped(rows: Tensor, function: Callable[[Tensor], Tensor]) -> Tensor:
    """Apply a function that leaves 0 as it is to a sparse matrix."""
    return csr(rows.crow_indices(), rows.col_indices(), function(rows.values()), rows.shape[1])


def some_columns(rows: Tensor, is_wanted: Tensor) -> Tensor:
    is_wanted = is_wanted.to(rows.device)
    is_kept = is_wanted[rows.col_indices()]
    columns, starts = _starts(is_wanted)[rows.col_indices()[is_kept]], _starts(is_kept)[rows.crow_indices()]
    return csr(starts, columns, rows.values()[is_kept], int(is_wanted.sum()))


def row_sums(rows: Tensor, values: Tensor) -> Tensor:
    """Sum, for each row of a sparse matrix, other values in place of its own."""
    return _starts(values.double() if values.is_floating_point() else values)[rows.crow_indices()].diff().to(values)


def squared_lengths(rows: Tensor) -> Tensor:
    return rows.square().sum(dim=1) if is_dense(rows) else row_sums(rows, rows.values().square())


def take(rows: Tensor, chosen: Tensor) -> Tensor:
    chosen = chosen.to(rows.device)
    if is_dense(rows):
        return rows[chosen]
    starts = rows.crow_indices().long()
    lengths = starts.diff()[chosen]
    ends = _starts(lengths)
    places = torch.repeat_interleave(starts[chosen] - ends[:-1], lengths)
    places += torch.arange(len(places), device=rows.device)
    return csr(ends, rows.col_indices()[places], rows.values()[places], rows.shape[1])


def part(rows: Tensor, start: int, size: int) -> Tensor:
    if is_dense(rows):
        return rows[start : start + size]
    return take(rows, torch.arange(start, min(start + size, rows.shape[0]), device=rows.device))


def joined(parts: Sequence[Tensor]) -> Tensor:
    if is_dense(parts[0]):
        return torch.cat(list(parts))
    lengths = torch.cat([rows.crow_indices().diff() for rows in parts])
    columns, values = (torch.cat([get(rows) for rows in parts]) for get in (Tensor.col_indices, Tensor.values))
    return csr(_starts(lengths), columns, values, parts[0].shape[1])


def transposed(rows: Tensor) -> Tensor:
    """A product with a stored transpose is 30 times as fast as one with `rows.T`."""
    if is_dense(rows):
        return rows.T
    if rows.device.type == "cpu":  # SciPy counts where torch would sort, which is ten times as fast.
        return as_tensor(as_matrix(rows).T, rows.device)
    owners, columns, values = entries(rows)
    order, counts = columns.int().argsort(stable=True), torch.bincount(columns, minlength=rows.shape[1])
    return csr(_starts(counts), owners[order], values[order], rows.shape[0])


def times(rows: Tensor, weight: Tensor) -> Tensor:
    """Return `rows @ weight` where the weight is."""
    if is_dense(rows):
        return rows.to(weight.dtype) @ weight
    near = weight.to(rows.device, rows.dtype)
    # Torch's sparse kernel for a vector is much faster than that for a matrix of one column.
    return ((rows @ near[:, 0])[:, None] if weight.shape[1] == 1 else rows @ near).to(weight)


def products(rows: Tensor, others: Tensor) -> Tensor:
    """Return `rows @ others.T`, dense."""
    if is_dense(others):
        return times(rows, others.T.float())
    with warnings.catch_warnings(action="ignore"):
        return torch.sparse.mm(rows.to_sparse_coo(), others.to_sparse_coo().T).to_dense()


def class_sums(rows: Tensor, members: Tensor, weights: Tensor, classes: int) -> Tensor:
    """Return each class's weighted sum of its rows, of shape (columns, classes)."""
    if is_dense(rows):
        return weights.new_zeros(classes, rows.shape[1]).index_add_(0, members, rows * weights[:, None]).T
    owners, columns, values = entries(rows)
    places, weighted = columns * classes + members.to(rows.device)[owners], values * weights.to(rows.device)[owners]
    return values.new_zeros(rows.shape[1] * classes).index_add_(0, places, weighted).view(-1, classes).to(weights)


def sketched(rows: Tensor, width: int = 512) -> Tensor:
    """Return dense rows. Sparse ones are folded into `width` columns with random signs, which keeps their distances."""
    if is_dense(rows):
        return rows.float()
    owners, columns, values = entries(rows)
    mixed = (columns + 1) * 2_654_435_761 % (2**31 - 1)
    places, signs = owners * width + mixed // 2 % width, mixed % 2 * 2 - 1
    return values.new_zeros(rows.shape[0] * width).index_add_(0, places, values * signs).view(-1, width)


def signatures(rows: Tensor) -> Tensor:
    """Return a number for each row that tells which of its columns are positive. It is 0 if none is.

    Integers add up exactly, so every machine agrees.
    """
    marks = marks_of(torch.arange(rows.shape[1], device=rows.device))
    if is_dense(rows):
        return ((rows > 0) * marks).sum(dim=1)
    return row_sums(rows, marks[rows.col_indices()] * (rows.values() > 0))


def marks_of(columns: Any) -> Any:
    mixed = (columns + 1) * 2_654_435_761 % 2**31
    return mixed * (mixed // 7 + 1) % (2**40 - 87)


def _starts(lengths: Tensor) -> Tensor:
    return torch.nn.functional.pad(lengths.cumsum(dim=0), (1, 0))
