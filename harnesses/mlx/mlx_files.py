"""MLX's GGUF reader, and its exported functions."""

from collections.abc import Iterator
from typing import Any

import mlx.core as mx

MAX_BYTES = 1 << 20
SHAPE = (2, 4)


def seeds(folder: str) -> None:
    weights = mx.array([[0.5] * 4] * 4)

    def dense(x: Any) -> Any:
        return mx.softmax(mx.maximum(x @ weights, 0), axis=-1)

    def layout(x: Any) -> Any:
        joined = mx.concatenate([x, x]).T.reshape(2, -1)
        return mx.take(joined[:, 1:5], mx.argmax(x, axis=0), axis=0).sum(axis=1)

    for function in (dense, layout):
        path = f"{folder}/{function.__name__}.mlxfn"
        mx.export_function(path, function, mx.zeros(SHAPE))


def evaluate(arrays: Any) -> None:
    # Otherwise MLX would keep freed buffers, and ASan would not know of it.
    mx.set_cache_limit(0)
    mx.eval([array for array in arrays if array.nbytes <= MAX_BYTES])


def load(path: str) -> None:
    arrays, _metadata = mx.load(path, format="gguf", return_metadata=True)
    evaluate(arrays.values())


def infer(path: str) -> Iterator[None]:
    function = mx.import_function(path)
    yield
    evaluate(function(mx.ones(SHAPE)))
    yield
