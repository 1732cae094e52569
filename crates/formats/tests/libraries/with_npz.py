import numpy
from driver import main


def write(folder):
    arrays = {"weight": numpy.eye(3, dtype="f2"), "step": numpy.array(7)}
    numpy.savez(folder / "stored.npz", numpy.ones(4), **arrays)
    numpy.savez_compressed(folder / "deflated.npz", numpy.zeros((40, 40)), **arrays)


def read(path):
    with numpy.load(path, allow_pickle=False) as archive:
        assert all(isinstance(archive[name], numpy.ndarray) for name in archive)


main(write, read)
