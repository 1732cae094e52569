"""LiteRT's `Interpreter`, on one thread."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

MAX_ELEMENTS = 1 << 16


def allocated(model: bytes, kernels: Any) -> Any:
    interpreter = Interpreter(
        model_content=model, num_threads=1, experimental_op_resolver_type=kernels
    )
    interpreter.allocate_tensors()
    return interpreter


def invoke(interpreter: Any) -> None:
    for wanted in interpreter.get_input_details():
        if math.prod(wanted["shape"].tolist()) > MAX_ELEMENTS:
            raise ValueError("an input is too large to run")
        ones = np.ones(wanted["shape"], wanted["dtype"])
        interpreter.set_tensor(wanted["index"], ones)
    interpreter.invoke()


def load(model: bytes) -> None:
    allocated(model, OpResolverType.AUTO)


def infer(model: bytes) -> Iterator[None]:
    # XNNPACK takes the common operators away from the built-in kernels.
    for kernels in (
        OpResolverType.AUTO,
        OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    ):
        interpreter = allocated(model, kernels)
        yield
        invoke(interpreter)
        yield
