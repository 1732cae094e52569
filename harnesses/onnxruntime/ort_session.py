"""ONNX Runtime's `InferenceSession`, on one thread."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# Otherwise the import starts a thread that reports usage.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

MAX_ELEMENTS = 1 << 16
FATAL_ONLY = 4
# The others are spelt as in NumPy.
TYPES = {"float": "float32", "double": "float64", "string": "str"}

onnxruntime.set_default_logger_severity(FATAL_ONLY)


def seeds(folder: str) -> None:
    """The external weights that generated models and their mutants name."""
    Path(folder, "data").mkdir()
    for name in ("weights.bin", "data/weights.bin"):
        np.ones(1024, np.float32).tofile(Path(folder, name))


def session(path: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY
    # Each tensor gets a heap block of its own, whose bounds ASan knows.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        path, options, ["CPUExecutionProvider"], enable_fallback=0
    )


def ones(wanted: Any) -> Any:
    shape = [size if isinstance(size, int) else 2 for size in wanted.shape]
    if math.prod(shape) > MAX_ELEMENTS:
        raise ValueError("an input is too large to run")
    element = wanted.type.rpartition("(")[2].rstrip(")")
    tensor = np.ones(shape, TYPES.get(element, element))
    return [tensor] if wanted.type.startswith("seq") else tensor


def load(path: str) -> None:
    session(path)


def infer(path: str) -> Iterator[None]:
    model = session(path)
    yield
    model.run(None, {wanted.name: ones(wanted) for wanted in model.get_inputs()})
    yield
