"""Write an ONNX graph as if it were arithmetic on arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from aal.errors import AalError

FLOAT, DOUBLE, INT, STRING = TensorProto.FLOAT, TensorProto.DOUBLE, TensorProto.INT64, TensorProto.STRING
END = 2**62


def _operator(name: str, is_reflected: bool = False) -> Callable[[Value, Any], Value]:
    def apply(own: Value, other: Any) -> Value:
        other = own.graph.CastLike(other, own) if isinstance(other, int | float) else other
        return own.graph.node(name, *([other, own] if is_reflected else [own, other]))

    return apply


@dataclass(frozen=True)
class Value:
    graph: Graph
    name: str
    __array_ufunc__ = None  # So that an array on the left leaves the operator to this class.

    __add__ = __radd__ = _operator("Add")
    __mul__ = __rmul__ = _operator("Mul")
    __sub__, __rsub__, __truediv__, __mod__ = (
        _operator("Sub"),
        _operator("Sub", True),
        _operator("Div"),
        _operator("Mod"),
    )
    __matmul__, __rmatmul__, __and__, __or__ = (
        _operator("MatMul"),
        _operator("MatMul", True),
        _operator("And"),
        _operator("Or"),
    )
    __lt__, __gt__, __ge__, equals = (
        _operator("Less"),
        _operator("Greater"),
        _operator("GreaterOrEqual"),
        _operator("Equal"),
    )

    __floordiv__ = __truediv__  # For whole numbers that are not negative.

    def __invert__(self) -> Value:
        return self.graph.Not(self)

    def __getitem__(self, index: Any) -> Value:
        """Along the first axis."""
        if isinstance(index, slice):
            return self.graph.Slice(self, [index.start or 0], [END if index.stop is None else index.stop], [0])
        return self.graph.Gather(self, index)

    def where(self, is_kept: Value) -> Value:
        return self.graph.Compress(self, is_kept, axis=0)

    def cast(self, kind: int) -> Value:
        return self.graph.Cast(self, to=kind)

    def shaped(self, *shape: int) -> Value:
        return self.graph.Reshape(self, list(shape))

    def sum(self, axis: int = 0) -> Value:
        return self.graph.ReduceSum(self, [axis], keepdims=0)

    def places(self) -> Value:
        return self.graph.Range(0, self.graph.Shape(self)[0], 1)

    def looked_up(self, table: Mapping[Any, int], default: int = -1) -> Value:
        table = dict(sorted(table.items()))  # The order in which words were met would spell out the first documents.
        keys = {"keys_strings" if isinstance(next(iter(table), 0), str) else "keys_int64s": list(table) or [-END]}
        values = {"values_int64s": list(table.values()) or [default], "default_int64": default}
        return self.graph.LabelEncoder(self, domain="ai.onnx.ml", **keys, **values)


class Sparse(NamedTuple):
    """One row."""

    columns: Value
    values: Value


class Graph:
    """Each ONNX operator is a method. An input that is no Value becomes a constant."""

    def __init__(self, name: str) -> None:
        self.name, self._numbers = name, count()
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def __getattr__(self, operator: str) -> Callable[..., Value]:
        return lambda *inputs, **attributes: self.node(operator, *inputs, **attributes)

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        names = [(it if isinstance(it, Value) else self.constant(it)).name for it in inputs]
        result = self._new()
        self.nodes.append(helper.make_node(operator, names, [result.name], **attributes))
        return result

    def constant(self, value: Any) -> Value:
        """Floats are stored in 32 bits, unless they come as a NumPy array or a Python number."""
        array = (
            value.float().numpy(force=True)
            if hasattr(value, "is_floating_point") and value.is_floating_point()
            else np.asarray(value)
        )
        result = self._new()
        self.constants.append(
            numpy_helper.from_array(array.astype(object) if array.dtype.kind == "U" else array, result.name)
        )
        return result

    def joined(self, *parts: Any) -> Value:
        return self.Concat(*parts, axis=0)

    def inlined(self, model: onnx.ModelProto, argument: Value) -> Value:
        """Call another model, which has one input and one output."""
        graph = onnx.compose.add_prefix_graph(model.graph, self._new().name)
        self.nodes += [helper.make_node("Identity", [argument.name], [graph.input[0].name]), *graph.node]
        self.constants += graph.initializer
        return Value(self, graph.output[0].name)

    def finished(self, inputs: list, outputs: Mapping[str, tuple[Value, int, list]]) -> onnx.GraphProto:
        """`outputs` has each one's value, type and shape, by name."""
        named = [helper.make_node("Identity", [value.name], [name]) for name, (value, *_) in outputs.items()]
        described = [helper.make_tensor_value_info(name, kind, shape) for name, (_, kind, shape) in outputs.items()]
        return helper.make_graph([*self.nodes, *named], self.name, inputs, described, self.constants)

    def _new(self) -> Value:
        return Value(self, f"{self.name}/{next(self._numbers)}")


def unsupported(what: str, instead: str = "Save it as a .aal file instead.") -> AalError:
    return AalError(f"{what} cannot be written as ONNX. {instead}")
