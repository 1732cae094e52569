"""The inputs and the peers of `xtask values`. A peer prints seconds, MiB and its answer."""

import hashlib
import importlib
import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# `time` must stay small, since a child's peak memory starts at that of its parent.
numpy: Any = None if sys.argv[1] == "time" else importlib.import_module("numpy")


def write(dtype: str, mebibytes: str, relation: str) -> None:
    count = (int(mebibytes) << 20) // numpy.dtype(dtype).itemsize
    tile = numpy.random.default_rng(1).standard_normal(1_000_003)
    other = tile * 1.01 + numpy.sign(tile) * 0.01 if relation == "differ" else tile
    for name, values in [("a.npy", tile), ("b.npy", other)]:
        with open(name, "wb") as file:
            numpy.save(file, numpy.resize(values.astype(dtype), count))
            # Otherwise the kernel would be writing it out during the measurement.
            os.fsync(file)


def write_pairs(count: str) -> None:
    rng = numpy.random.default_rng(1)
    for side in "ab":
        os.mkdir(side)
    for number in range(int(count)):
        values = rng.standard_normal((16, 16), dtype="float32")
        numpy.save(f"a/{number}.npy", values)
        numpy.save(f"b/{number}.npy", values + 1e-5)
    os.sync()


def sha256(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_alone() -> bool:
    with ThreadPoolExecutor(2) as threads:
        return len(set(threads.map(sha256, ["a.npy", "b.npy"]))) == 1


def allclose() -> bool:
    same = sha256("a.npy") == sha256("b.npy")
    return same and numpy.allclose(numpy.load("b.npy"), numpy.load("a.npy"), 0, 0)


def loop() -> bool:
    matched = True
    for pair in json.loads(Path("matrix.json").read_text())["pairs"]:
        arrays = []
        for file in [pair["candidate"], pair["reference"]]:
            digest = hashlib.sha256(Path(file["path"]).read_bytes()).hexdigest()
            matched &= digest == file["sha256"]
            arrays.append(numpy.load(file["path"]))
        matched &= numpy.allclose(*arrays, rtol=0, atol=pair["policy"]["atol"])
    return matched


def measure(job: Callable[[], int], whose: int = resource.RUSAGE_SELF) -> None:
    started = time.perf_counter()
    answer = job()
    seconds = time.perf_counter() - started
    print(json.dumps([seconds, resource.getrusage(whose).ru_maxrss / 1024, answer]))


match sys.argv[1:]:
    case ["write", dtype, mebibytes, relation]:
        write(dtype, mebibytes, relation)
    case ["write-pairs", count]:
        write_pairs(count)
    case ["time", *command]:
        measure(
            lambda: subprocess.call(command, stdout=subprocess.DEVNULL),
            resource.RUSAGE_CHILDREN,
        )
    case [peer]:
        measure({"hash": hash_alone, "allclose": allclose, "loop": loop}[peer])
