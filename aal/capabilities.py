"""What a component may offer beyond its group's protocol. Callers test for these, and never for a class.

A test takes some microseconds, so code that runs for each row makes it once.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

from aal.protocols import Featurizer, Matrix, State, Transforms
from aal.records import Array, Items, Kind, Query

if TYPE_CHECKING:
    from numpy.random import Generator
    from scipy.sparse import csr_array
    from torch import Tensor


@runtime_checkable
class ReadsKinds(Protocol):
    """Any option that suits only some kinds of item."""

    reads: tuple[Kind, ...]


@runtime_checkable
class NeedsBins(Protocol):
    """A model that takes categories, or a strategy that needs such a model."""

    needs_bins: bool


@runtime_checkable
class NeedsOneClass(Protocol):
    """A strategy or oracle that cannot work with several tags an item."""

    needs_one_class: bool


@runtime_checkable
class MayGiveWay(Protocol):
    """A stream strategy that would rather ask about rows below its threshold than leave its budget unspent."""

    threshold_gives_way: bool


@runtime_checkable
class Resumable(Protocol):
    """A strategy or model that keeps something between calls, which a checkpoint must hold."""

    def snapshot(self) -> State | None:
        """Return None to be fitted again instead."""

    def restore(self, snapshot: State) -> None:
        """Called on a new instance with the same settings."""


@runtime_checkable
class Diagnoses(Protocol):
    def diagnostics(self) -> dict[str, float]:
        """Return a strategy's own numbers, for TensorBoard and diagnostics.csv."""


@runtime_checkable
class Incremental(Protocol):
    def update(self, row: Array, target: int) -> None:
        """Learn one more row of a stream, without a refit."""


@runtime_checkable
class DescribesClasses(Protocol):
    """Features that can place a class before it has a label."""

    descriptions: dict[str, str]
    described: dict[str, Array]
    """A row for each described class, which the student takes as a labelled example."""


@runtime_checkable
class HasTerms(Protocol):
    """Dense features that are made from weighted words."""

    fitted_terms: csr_array | None
    with_terms: Transforms
    """Gives the dense columns, and after them the words'."""

    def terms_of(self, items: Items) -> csr_array: ...

    def project(self, terms: csr_array) -> Array: ...


@runtime_checkable
class ReadsTwoWays(Protocol):
    """Features that may have an encoder beside the words."""

    def words_alone(self) -> Transforms: ...

    def is_encoded(self, items: Items) -> Array:
        """Return whether each item can be transformed without running the encoder."""


@runtime_checkable
class Lightens(Protocol):
    def light(self) -> Transforms:
        """Return features that take less room in a file, and give nearly the same rows."""


@runtime_checkable
class HasStreamForm(Protocol):
    def for_stream(self) -> Featurizer:
        """Return features that give each item one dense row."""


@runtime_checkable
class CachesTransforms(Protocol):
    def transform_cached(self, items: Items) -> Matrix:
        """Transform items that many runs will, such as a test set."""


@runtime_checkable
class FitsOnSample(Protocol):
    """Features of documents that serve a large pool as well when they are fitted on a part of it."""

    fits_on_sample: bool


@runtime_checkable
class LazyRows(Protocol):
    """Fitted rows that are slow to compute, and so are computed when first needed."""

    def within_reach(self, items: Array, questions: int) -> Array:
        """Return those of the items that a strategy may look at after so many questions."""


@runtime_checkable
class PrefixRows(Protocol):
    def prefixes(self, items: Array, sizes: Sequence[int]) -> list[csr_array]:
        """Return, for each size, the features of the items' first words, without reading them again."""


@runtime_checkable
class LearnsTimes(Protocol):
    """A cost that follows the annotator's own times."""

    def fit_times(self, queries: Sequence[Query], seconds: Sequence[float]) -> None: ...

    def seconds_for(self, queries: Sequence[Query]) -> Array: ...


@runtime_checkable
class JudgesLength(Protocol):
    """A neutrality model that needs no features, only each snippet's size and whether it is the whole item."""

    def fit_lengths(self, sizes: Tensor, whole: Tensor, answered: Tensor) -> None: ...

    def at_lengths(self, sizes: Tensor, whole: Tensor) -> Tensor: ...


@runtime_checkable
class HasPosterior(Protocol):
    def drawn(self, rng: Generator) -> Self:
        """Return a copy whose beliefs are one draw from its posterior."""


@runtime_checkable
class Estimator(Protocol):
    """One of scikit-learn's, or one that keeps to its rules."""

    def fit(self, features: Matrix, targets: Array) -> Any: ...

    def get_params(self) -> dict[str, Any]: ...


def snapshot_of(part: object) -> State | None:
    return part.snapshot() if isinstance(part, Resumable) else None


def restored(part: object, snapshot: State | None) -> bool:
    """Restore the part if it can be. Otherwise the caller must fit it again."""
    if snapshot is None or not isinstance(part, Resumable):
        return False
    part.restore(snapshot)
    return True


def diagnostics_of(part: object) -> dict[str, float]:
    return part.diagnostics() if isinstance(part, Diagnoses) else {}


def lightened(features: Any) -> Any:
    return features.light() if isinstance(features, Lightens) else features


def can_read(part: object, kind: Kind) -> bool:
    return not isinstance(part, ReadsKinds) or kind in part.reads


def needs_bins(part: object) -> bool:
    return isinstance(part, NeedsBins) and part.needs_bins


def needs_one_class(part: object) -> bool:
    return isinstance(part, NeedsOneClass) and part.needs_one_class


def threshold_gives_way(part: object) -> bool:
    return isinstance(part, MayGiveWay) and part.threshold_gives_way
