import numpy as np
import safetensors
from driver import main
from safetensors.numpy import save_file

TYPES = "bool uint8 int8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64"


def write(folder):
    save_file({name: np.ones((2, 3), name) for name in TYPES.split()}, folder / "types.safetensors")
    shapes = {"scalar": np.ones(()), "empty": np.ones((0, 4)), 'é"\n': np.ones((1,) * 10)}
    save_file(shapes, folder / "shapes.safetensors", metadata={"format": "np"})
    save_file({}, folder / "nothing.safetensors")


def read(path):
    safetensors.deserialize(path.read_bytes())


main(write, read)
