"""The container, and the source as Python's parser sees it. Nothing is run."""

import ast
import pickle
import zipfile

from driver import main
from pickles import read_archive, write_archive

SOURCE = """class Twice(Module):
  training : bool
  def forward(self, x: Tensor) -> Tensor:
    return torch.mul(x, 2)
"""


def write(folder):
    records = {"code/__torch__.py": SOURCE, "constants.pkl": pickle.dumps((), 2)}
    write_archive(folder / "twice.ptc", records, zipfile.ZIP_DEFLATED)


def read(path):
    read_archive(path)
    # Python's parser gives up on nesting that TorchScript's allows.
    if "code.nest" not in path.name:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if name.endswith(".py"):
                    ast.parse(archive.read(name))


main(write, read)
