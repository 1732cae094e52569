import pickle

from driver import main
from pickles import disassemble, plain_values


def write(folder):
    cycle = []
    cycle.append((cycle,))
    values = {
        "plain": plain_values(),
        "odd": [b"\xff", {1}, frozenset([2]), bytearray(3), cycle[0]],
    }
    for protocol in range(6):
        for name, value in values.items():
            (folder / f"{name}-{protocol}.pkl").write_bytes(
                pickle.dumps(value, protocol)
            )
    (folder / "frames.pkl").write_bytes(
        pickle.dumps([str(n) * 9000 for n in range(20)], 4)
    )


main(write, lambda path: disassemble(path.read_bytes()))
