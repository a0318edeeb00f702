"""Put the graph together, and try it before it is written."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper

from aal.io.table import as_text
from aal.portable.features import transformed
from aal.portable.graph import DOUBLE, FLOAT, INT, STRING, Graph, Value, unsupported
from aal.portable.models import probabilities
from aal.portable.text import Text
from aal.records import Array, Items
from aal.utils.runtime import OPSET, session

IR_VERSION = 9  # The oldest that has OPSET, so that older runtimes open it.
OUTPUTS = ("label", "probabilities")


def as_onnx(model: Any, examples: Items) -> bytes:
    """Take a `Predictor`, and the items that its features were fitted on: it keeps their words only as digests."""
    if model.kind == "photo":
        raise unsupported("A model of photos")
    graph, row = Graph("aal"), Graph("row")
    kinds = _inputs(model)
    names = list(kinds)
    cells = {name: Value(row, name)[Value(row, "row/number").shaped(1)] for name in names}
    item: Any
    if model.kind == "text":
        item = Text(cells["text"], examples)
    elif model.kind == "table":
        item = row.joined(*(cell.shaped(-1) for cell in cells.values()))
    else:
        columns = zip(model.columns, cells.values(), kinds.values(), strict=True)
        item = {
            name: cell if kind == DOUBLE else Text(cell, (as_text(it[name]) for it in examples))
            for name, cell, kind in columns
        }
    found = probabilities(model.model, transformed(model.features, item), row)
    found = found[model.order] if model.order else found

    steps = [
        helper.make_tensor_value_info(f"row/{name}", kind, [])
        for name, kind in (("number", INT), ("go", TensorProto.BOOL))
    ]
    outputs = {
        "row/on": (Value(row, "row/go"), TensorProto.BOOL, []),
        "row/found": (found, FLOAT, [len(model.classes)]),
    }
    every = graph.Loop(graph.Shape(Value(graph, names[0]))[0], True, body=row.finished(steps, outputs))
    every, classes = graph.Reshape(every, [-1, len(model.classes)]), graph.constant(list(map(str, model.classes)))
    shape: list[Any]
    if model.thresholds is None:
        label, shape = classes[graph.ArgMax(every, axis=1, keepdims=0)], ["items"]
    else:
        label, shape = graph.Where(every > model.thresholds, classes, [""]), ["items", len(model.classes)]
    width = [model.width] * (model.kind == "table" and len(names) != model.width)
    inputs = [helper.make_tensor_value_info(name, kind, ["items", *width]) for name, kind in kinds.items()]
    whole = graph.finished(
        inputs, {"label": (label, STRING, shape), "probabilities": (every, FLOAT, ["items", len(model.classes)])}
    )
    sets = [helper.make_opsetid(*it) for it in (("", OPSET), ("ai.onnx.ml", 2), ("com.microsoft", 1))]
    written = helper.make_model(whole, opset_imports=sets, ir_version=IR_VERSION, producer_name="aal")
    helper.set_model_props(written, {"classes": json.dumps(model.classes)})
    return written.SerializeToString()


def runner(content: bytes, model: Any) -> Callable[[Items], Array]:
    """Return a function that gives the file's probabilities."""
    kinds, opened = _inputs(model), session(content)

    def run(items: Items) -> Array:
        columns: Sequence[Any] = [items]
        if model.kind == "mixed":
            columns = [[row[name] for row in items] for name in model.columns]
        elif model.kind == "table" and len(kinds) == model.width:
            columns = list(np.asarray(items).T)
        feed = {
            name: np.array(cells, float)
            if kind == DOUBLE
            else np.array([as_text(it).encode(errors="replace").decode() for it in cells], object)
            for (name, kind), cells in zip(kinds.items(), columns, strict=True)
        }
        return opened.run(["probabilities"], feed)[0]

    return run


def _inputs(model: Any) -> dict[str, int]:
    """Return each one's type, by name."""
    if model.kind == "text":
        return {"text": STRING}
    names = [f"{name}_" if name in OUTPUTS else name for name in model.columns]
    if model.kind == "table":
        return dict.fromkeys(names if len(set(names)) == model.width and all(names) else ["rows"], DOUBLE)
    fields = getattr(model.features, "words", getattr(model.features, "reducer", model.features))
    roles = [fields.columns[name]["role"] for name in model.columns]
    return {name: DOUBLE if role == "number" else STRING for name, role in zip(names, roles, strict=True)}
