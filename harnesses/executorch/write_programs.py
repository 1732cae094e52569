"""Writes small programs, and the package's schema as one file.

ExecuTorch's own exporter needs PyTorch. A table here is a map from the slots of
`program.fbs` to values.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import executorch
import flatbuffers

INT, BOOL, TENSOR, INT_LIST, TENSOR_LIST = 2, 3, 5, 7, 10
KERNEL_CALL, FLOAT, TENSOR_BYTES = 1, 6, 64


@dataclass
class Numbers:
    """A scalar or a vector, of a type as the builder's methods spell it."""

    kind: str
    value: int | list[int]


def build(builder: Any, value: Any) -> Any:
    if isinstance(value, str):
        return builder.CreateString(value)
    if isinstance(value, dict):
        return build_table(builder, value)
    if isinstance(value, list):
        kind, items = "UOffsetTRelative", [build(builder, item) for item in value]
    else:
        kind, items = value.kind, value.value
    width = {"Uint8": 1, "Int64": 8}.get(kind, 4)
    builder.StartVector(width, len(items), width)
    for item in reversed(items):
        getattr(builder, f"Prepend{kind}")(item)
    return builder.EndVector()


def build_table(builder: Any, table: dict[int, Any]) -> Any:
    fields = {
        slot: (value.kind, value.value)
        if isinstance(value, Numbers) and isinstance(value.value, int)
        else ("UOffsetTRelative", build(builder, value))
        for slot, value in table.items()
    }
    builder.StartObject(max(table, default=-1) + 1)
    for slot, (kind, number) in fields.items():
        getattr(builder, f"Prepend{kind}Slot")(slot, number, None)
    return builder.EndObject()


def member(tag: int, table: dict[int, Any]) -> dict[int, Any]:
    return {0: Numbers("Uint8", tag), 1: table}


class Method:
    def __init__(self) -> None:
        self.values: list[Any] = []
        self.operators: list[Any] = []
        self.instructions: list[Any] = []

    def value(self, tag: int, table: dict[int, Any]) -> int:
        self.values.append(member(tag, table))
        return len(self.values) - 1

    def integer(self, number: int) -> int:
        return self.value(INT, {0: Numbers("Int64", number)})

    def tensor(self, *sizes: int) -> int:
        offset = len(self.values) * TENSOR_BYTES
        table = {
            0: Numbers("Uint8", FLOAT),
            2: Numbers("Int32", list(sizes)),
            3: Numbers("Uint8", list(range(len(sizes)))),
            6: {0: Numbers("Int32", 1), 1: Numbers("Int32", offset)},
        }
        return self.value(TENSOR, table)

    def call(self, name: str, arguments: list[int], *sizes: int) -> int:
        """The result is both the `out` argument and the returned value."""
        out = self.tensor(*sizes)
        index = Numbers("Int32", len(self.operators))
        call = {0: index, 1: Numbers("Int32", [*arguments, out, out])}
        self.instructions.append(member(KERNEL_CALL, call))
        self.operators.append({0: f"aten::{name}", 1: "out"})
        return out

    def save(self, path: Path) -> None:
        """The first value is the input, and the last is the output."""
        count = len(self.values)
        inputs, outputs = Numbers("Int32", [0]), Numbers("Int32", [count - 1])
        plan = {
            0: "forward",
            2: self.values,
            3: inputs,
            4: outputs,
            5: [{0: inputs, 1: outputs, 2: self.instructions}],
            6: self.operators,
            7: [],
            8: Numbers("Int64", [0, count * TENSOR_BYTES]),
        }
        no_constants = {1: Numbers("Int64", [0])}
        builder = flatbuffers.Builder()
        builder.Finish(build(builder, {1: [plan], 4: [{}], 5: no_constants}), b"ET12")
        path.write_bytes(builder.Output())


def arithmetic() -> Method:
    method = Method()
    x = method.tensor(2, 2)
    y = method.call("mm", [x, x], 2, 2)
    y = method.call("add", [x, y, method.integer(1)], 2, 2)
    half_to_float = method.value(BOOL, {0: Numbers("Uint8", 0)})
    method.call("_softmax", [y, method.integer(1), half_to_float], 2, 2)
    return method


def layout() -> Method:
    method = Method()
    x = method.tensor(2, 3)
    pair = method.value(TENSOR_LIST, {0: Numbers("Int32", [x, x])})
    y = method.call("cat", [pair, method.integer(0)], 4, 3)
    axes = Numbers("Int64", [method.integer(1), method.integer(0)])
    method.call("permute_copy", [y, method.value(INT_LIST, {0: axes})], 3, 4)
    return method


def seeds(folder: str) -> None:
    schemas = Path(next(iter(executorch.__path__)), "schema")
    included = (schemas / "scalar_type.fbs").read_text()
    program = (schemas / "program.fbs").read_text()
    whole = program.replace('include "scalar_type.fbs";', included)
    Path(folder, "program.fbs").write_text(whole)
    Path(folder, "seeds").mkdir()
    for make in (arithmetic, layout):
        make().save(Path(folder, "seeds", f"{make.__name__}.pte"))
