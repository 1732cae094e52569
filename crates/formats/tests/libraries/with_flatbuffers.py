"""Buffers that Crucible reads without their schema, checked by readers that have it.

TFLite models go to LiteRT's verifier. Python has no verifier for other schemas, so buffers of
`sample.fbs` are read to their last byte with the library's accessors.
"""

import flatbuffers
import with_tflite
from driver import main
from flatbuffers.table import Table

# A number is an inline size, a list a vector, and a dictionary a table or, by its tags, a union.
READING = {0: 1, 1: 8, 2: [4]}
DETAIL = ({}, READING, {0: str})
STATION = {
    0: str,
    1: 1,
    2: 2,
    3: 8,
    4: 12,
    5: [12],
    6: [1],
    7: [str],
    8: [READING],
    10: DETAIL,
}
STATION[11] = STATION


def station():
    builder = flatbuffers.Builder()
    name = builder.CreateString("harbour")
    labels = [builder.CreateSharedString(text) for text in ("tide", "wind", "tide")]
    builder.StartVector(4, len(labels), 4)
    for label in labels:
        builder.PrependUOffsetTRelative(label)
    labels = builder.EndVector()
    raw = builder.CreateByteVector(bytes(range(21)))
    builder.StartObject(12)
    builder.PrependBoolSlot(1, True, False)
    builder.PrependInt64Slot(3, 1 << 40, 0)
    builder.PrependInt16Slot(2, 301, 0)
    for slot, offset in ((0, name), (6, raw), (7, labels)):
        builder.PrependUOffsetTRelativeSlot(slot, offset, 0)
    builder.Finish(builder.EndObject(), b"SMPL")
    return builder.Output()


def write(folder):
    (folder / "station.fb").write_bytes(station())
    for name, content in with_tflite.models():
        (folder / f"{name}.fb").write_bytes(content)


def visit(content, at, kind):
    if isinstance(kind, int):
        return content[at + kind - 1]
    table = Table(content, Table(content, 0).Indirect(at))
    if isinstance(kind, dict):
        for slot, inner in kind.items():
            if isinstance(inner, tuple):
                tag = table.Offset(2 + 2 * slot)
                inner = dict(enumerate(inner)).get(tag and content[table.Pos + tag], {})
            if place := table.Offset(4 + 2 * slot):
                visit(content, table.Pos + place, inner)
        return None
    length = table.Get(flatbuffers.number_types.Uint32Flags, table.Pos)
    if kind is str:
        if content[table.Pos + 4 + length] != 0:
            raise ValueError("a string does not end")
        return None
    size = kind[0] if isinstance(kind[0], int) else 4
    for index in range(length):
        visit(content, table.Pos + 4 + index * size, kind[0])
    return None


def read(path):
    content = path.read_bytes()
    if content[4:8] == b"TFL3":
        with_tflite.read(path)
    else:
        visit(content, 0, STATION)


main(write, read)
