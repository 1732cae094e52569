import numpy
from driver import main
from numpy.lib.format import write_array


def write(folder):
    record = [("größe", "<f4", (2,)), ("inner", [("a", "u1"), ("b", "S3")])]
    arrays = {
        "matrix": numpy.arange(6, dtype="f4").reshape(2, 3),
        "fortran": numpy.asfortranarray(numpy.ones((2, 3), ">i8")),
        "scalar": numpy.array(1j),
        "text": numpy.array(["a", "bc"]),
        "dates": numpy.zeros((0, 2), "M8[ns]"),
        "records": numpy.zeros(2, record),
        "padded": numpy.zeros(2, numpy.dtype([("a", "u1"), ("b", "f8")], align=True)),
    }
    for name, array in arrays.items():
        for major in (1, 2, 3):
            with open(folder / f"{name}-{major}.npy", "wb") as file:
                write_array(file, array, (major, 0), allow_pickle=False)


main(write, lambda path: numpy.load(path, allow_pickle=False))
