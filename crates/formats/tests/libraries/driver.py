"""The command line of each `with_FORMAT.py`: `write FOLDER` or `read FOLDER`."""

import sys
from pathlib import Path


def main(write, read):
    """`write(folder)` saves files with the library. `read(path)` raises if the library refuses one."""
    job, folder = sys.argv[1], Path(sys.argv[2])
    if job == "write":
        write(folder)
        return
    for path in sorted(folder.iterdir()):
        try:
            read(path)
        except Exception as error:  # noqa: BLE001 (each library has errors of its own)
            print(path.name, ascii(error)[:200])
