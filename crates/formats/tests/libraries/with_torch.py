"""The container only. `heavy/with_torch.py` asks PyTorch itself."""

import io
import zipfile

from driver import main
from pickles import read_archive, write_archive


class Pipe(io.BytesIO):
    """Cannot seek, so each member gets a data descriptor."""

    def seek(self, *_):
        raise OSError


def write(folder):
    write_archive(folder / "stored.pt", {}, zipfile.ZIP_STORED)
    pipe = Pipe()
    write_archive(pipe, {"byteorder": "little"}, zipfile.ZIP_DEFLATED)
    (folder / "streamed.pt").write_bytes(pipe.getvalue())


main(write, read_archive)
