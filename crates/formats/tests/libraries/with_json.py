import json

from driver import main

DOCUMENT = {
    "name": 'é中😀 "quoted"\n',
    "sizes": [0, -1, 2**64, 0.5, 1e-30],
    "flags": {"on": True, "off": False, "unset": None},
    "empty": [[], {}],
}


def write(folder):
    (folder / "escaped.json").write_text(json.dumps(DOCUMENT))
    (folder / "compact.json").write_text(json.dumps(DOCUMENT, separators=(",", ":")))
    indented = json.dumps(DOCUMENT, indent=2, ensure_ascii=False)
    (folder / "windows.json").write_text(indented, encoding="utf-8-sig", newline="\r\n")


def refuse(constant):
    raise ValueError(constant)


def read(path):
    json.loads(path.read_bytes().decode("utf-8-sig"), parse_constant=refuse)


main(write, read)
