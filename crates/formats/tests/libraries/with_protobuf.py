"""Protobuf: messages that come with the library, and its parser with no schema for the mutants."""

from driver import main
from google.protobuf import empty_pb2, struct_pb2, type_pb2


def write(folder):
    (folder / "descriptor.pb").write_bytes(type_pb2.DESCRIPTOR.serialized_pb)
    struct = struct_pb2.Struct()
    struct.update({"name": "x", "sizes": [1, 2.5, None], "inner": {"on": True}})
    (folder / "struct.pb").write_bytes(struct.SerializeToString(deterministic=True))


def read(path):
    empty_pb2.Empty.FromString(path.read_bytes())


if __name__ == "__main__":
    main(write, read)
