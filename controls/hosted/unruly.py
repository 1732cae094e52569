"""A loader that does what the first word of its input says."""

import ctypes
import os
import socket
import time
from pathlib import Path


def read_null() -> None:
    ctypes.string_at(8)


def read_null_elsewhere() -> None:
    ctypes.string_at(8)


def look_up(name: str) -> str:
    return {"known": "yes"}[name]


def linger() -> None:
    if os.fork() == 0:
        os.setsid()
        os.execv("/bin/sleep", ["sleep", os.environ["MARK"]])
    time.sleep(0.1)


def load(path: str) -> None:
    word, _, rest = Path(path).read_text(errors="replace").partition(" ")
    if word == "null":
        read_null()
    elif word == "other-null":
        read_null_elsewhere()
    elif word == "key":
        look_up(rest)
    elif word == "linger":
        linger()
    elif word == "fill":
        for number in range(8):
            Path(str(number)).write_bytes(bytes(1 << 20))
    elif word == "flood":
        for _ in range(200):
            os.write(1, bytes(1 << 16))
    elif word == "write":
        Path(os.environ["OUTSIDE"]).write_text("written")
    elif word == "connect":
        # Never from the input: a mutant must reach no listener but the test's own.
        socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))).close()
    elif ctypes.CDLL(str(Path(__file__).with_name("libtoy.so"))).load(path.encode()):
        raise ValueError("refused")
