"""What a component must offer. A user's class needs these methods and no base class."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeAlias, runtime_checkable

from aal.records import Array, Dataset, Items, Kind

if TYPE_CHECKING:
    from scipy.sparse import csr_array
    from torch import Tensor

Matrix: TypeAlias = "Array | csr_array"
"""Features of shape (items, columns), dense or sparse."""
State: TypeAlias = dict[str, Any]
"""JSON values, NumPy arrays and other Storable objects, nested in dicts and lists."""


@runtime_checkable
class Storable(Protocol):
    """Can go into a saved model or the cache, as data alone."""

    def state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...


@runtime_checkable
class DataSource(Protocol):
    def load(self) -> Dataset: ...


class Rows(Protocol):
    """The features of fitted items. A Matrix will do; slow features compute rows on demand."""

    def __getitem__(self, items: Array, /) -> Matrix: ...


class Transforms(Protocol):
    def transform(self, items: Items) -> Matrix: ...


class Predicts(Protocol):
    def predict_proba(self, features: Matrix) -> Tensor:
        """Return probabilities of shape (rows, classes), on the CPU."""


@runtime_checkable
class Featurizer(Transforms, Protocol):
    reads: ClassVar[tuple[Kind, ...]]

    def fit(self, items: Items) -> Rows:
        """Learn from unlabelled items, and return their features."""


@runtime_checkable
class Classifier(Predicts, Protocol):
    def fit(self, features: Matrix, targets: Tensor, classes: int, weights: Tensor | None = None) -> None:
        """Learn from all the labelled rows, of which there may be none. Some of the classes may have no row."""


@runtime_checkable
class CostModel(Protocol):
    unit: ClassVar[str]
    """What the budget counts: "seconds" or "labels"."""

    def expected(self, sizes: Array) -> Array:
        """Return the cost of a question of each size, in words."""


@runtime_checkable
class View(Protocol):
    name: ClassVar[str]

    def cut(self, text: str, size: int) -> str:
        """Return about `size` words of the text, or all of a text that is no longer than that."""


@runtime_checkable
class Neutrality(Protocol):
    def fit(self, features: Matrix, sizes: Tensor, answered: Tensor) -> None:
        """Learn from every snippet shown so far, and whether it got a label."""

    def __call__(self, features: Matrix, sizes: Tensor) -> Tensor:
        """Return each snippet's chance of getting a label."""


@runtime_checkable
class Resumable(Protocol):
    """A strategy or model that keeps something between calls, which a checkpoint must hold."""

    def snapshot(self) -> State | None:
        """Return None to be fitted again instead."""

    def restore(self, snapshot: State) -> None:
        """Called on a new instance with the same settings."""


def snapshot_of(part: object) -> State | None:
    return part.snapshot() if isinstance(part, Resumable) else None


def restored(part: object, snapshot: State | None) -> bool:
    """Restore the part if it can be. Otherwise the caller must fit it again."""
    if snapshot is None or not isinstance(part, Resumable):
        return False
    part.restore(snapshot)
    return True


def diagnostics_of(part: Any) -> dict[str, float]:
    """Return a part's own numbers, for TensorBoard and diagnostics.csv, if it has any."""
    return part.diagnostics() if hasattr(part, "diagnostics") else {}


def lightened(features: Any) -> Any:
    """Return features that take less room in a file and give nearly the same rows, if they have such a form."""
    return features.light() if hasattr(features, "light") else features
