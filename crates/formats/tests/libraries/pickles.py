"""Checks pickles and PyTorch's archives without ever loading a pickle."""

import io
import pickle
import pickletools
import zipfile
from collections import OrderedDict


def disassemble(data):
    """Raises unless the opcodes decode, and the stack and the memo are sound."""
    pickletools.dis(data, out=io.StringIO())


def plain_values():
    shared = [1.5, None, "größe"]
    numbers = [0, 255, 65535, -1, 2**31, 2**70, True]
    return OrderedDict(
        numbers=numbers, first=shared, again=shared, nested={"t": (1, (2, 3), ())}
    )


def write_archive(path, records, method):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("model/data.pkl", pickle.dumps(plain_values(), 2))
        for name, content in {**records, "version": "3\n"}.items():
            archive.writestr(f"model/{name}", content)


def read_archive(path):
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if name.endswith(".pkl"):
                disassemble(content)
