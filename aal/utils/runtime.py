"""ONNX Runtime, kept from reporting to its makers."""

from __future__ import annotations

import os
from typing import Any

OPSET = 20


def onnxruntime() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It is read once, as the library starts.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def session(model: str | bytes) -> Any:
    """It runs in its caller's thread, and several may call it at once."""
    options = onnxruntime().SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    return onnxruntime().InferenceSession(model, options, ["CPUExecutionProvider"])
