"""Networks that ncnn's `load_param` reads."""

import re

import ncnn
from driver import main

LAYERS = [
    ("Input", "in0", "0 1 in0 0=8 1=8 2=4"),
    ("Split", "splitncnn_0", "1 2 in0 1 2"),
    (
        "Convolution",
        "conv_0",
        "1 1 1 3 0=4 1=1 11=1 5=1 6=16 9=3 -23310=2,0.000000e+00,6.000000e+00",
    ),
    ("Concat", "cat_0", "2 1 2 3 out0 0=0"),
]


def write(folder):
    """The package has no writer, so these are laid out as its converters do, and then loaded."""
    lines = [
        "7767517",
        "4 5",
        *(f"{kind:24} {name:24} {rest}" for kind, name, rest in LAYERS),
    ]
    for name, newline in [("unix.param", "\n"), ("windows.param", "\r\n")]:
        (folder / name).write_text("\n".join(lines) + "\n", newline=newline)
        read(folder / name)


def read(path):
    if ncnn.Net().load_param(str(path)) == 0:
        return
    # Each layer also judges its parameters, which is no matter of the container. A mutant may fail
    # that, if it loads with layers that judge nothing.
    is_mutant = path.name[0].isdigit()
    inert = re.sub(r"(?m)^[A-Z]\w*", "Noop", path.read_text(encoding="utf-8"))
    if not is_mutant or ncnn.Net().load_param_mem(inert) != 0:
        raise ValueError("load_param failed")


main(write, read)
