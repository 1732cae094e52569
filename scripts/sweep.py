"""Times each command on a small input and on one ten times as large.

Run it with the Python of target/format-libraries, and with crucible on PATH.
"""

import json
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parent.parent
FAULTS = "../faults"
BRIEFLY = "--time 1s --jobs 1 --timeout 300ms"
ROUNDTRIP = "--reference a.npy --direct a.npy --reloaded b.npy --tools a b c d"
SIZELESS = ["doctor", "harness list", "harness flags", "harness new new", "cache show"]
SIZELESS += [
    "generate gguf --out seeds",
    "man --out man",
    "completions bash",
    "rpc profile",
]


def crucible(line: str, folder: Path) -> float:
    """The CPU time of a command and of all that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ran = subprocess.run(
        ["crucible", *line.split()], cwd=folder, capture_output=True, check=False
    )
    if ran.stderr.startswith(b"error:") or b"\nerror:" in ran.stderr:
        raise SystemExit(f"{line}: {ran.stderr.decode()[-500:]}")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def files(folder: Path, times: int) -> Iterator[tuple[str, str]]:
    """Models of many small parts, which cost far more than their size in weights."""
    parts = 5000 * times
    text, word = b"\x08\0\0\0\0\0\0\0", b"%08d"
    gguf = b"GGUF\3\0\0\0" + bytes(8) + parts.to_bytes(8, "little")
    gguf += b"".join(text + word % part + b"\4\0\0\0\1\0\0\0" for part in range(parts))
    tensors = {
        f"t{part}": {"dtype": "U8", "shape": [1], "data_offsets": [part, part + 1]}
        for part in range(parts)
    }
    header = json.dumps(tensors).encode()
    models = {
        "gguf": gguf + bytes(-len(gguf) % 32),
        "safetensors": len(header).to_bytes(8, "little") + header + bytes(parts),
        "json": header,
        "protobuf": b"\x0a\x04\x08\x01\x10\x02" * parts,
        "jinja": b"{% if a %}{{ b.c }}{% endif %}" * (parts // 10),
    }
    for name, model in models.items():
        write(folder / name, model)
        size = f"{name} of 5,000 parts" if name != "jinja" else "jinja of 500 blocks"
        yield size, f"inspect {name} --format {name}"
        yield (
            size,
            f"mutate {name} --format {name} --count 10 --max-len 16MiB --out mutants",
        )


def findings(folder: Path, times: int) -> Iterator[tuple[str, str]]:
    for number in range(100 * times):
        write(folder / f"crashes/{number}", b"%c!%d" % (b"abehnor"[number % 7], number))
    size = "100 crashes"
    yield size, f"triage crashes --harness {FAULTS} --out out --jobs 1"
    stable = json.loads((folder / "out/findings.json").read_text())["findings"][0][
        "stable"
    ]
    for line in ["report out", f"decide out {stable} --by me --confirm", "regress out"]:
        yield size, line
    yield size, "gates out"
    yield size, f"capability-capture {FAULTS} crashes --out captures"
    write(folder / "crash", b"a!" + bytes(100_000 * times))
    yield "100 kB", f"replay {FAULTS} crash"
    yield "100 kB", f"minimize {FAULTS} crash --out small"
    yield "100 kB", f"verify-fix crash --old {FAULTS} --new {FAULTS}"


def corpora(folder: Path, times: int) -> Iterator[tuple[str, str]]:
    for number in range(1000 * times):
        write(folder / f"corpus/{number}", b"GGUF\3" + bytes(19) + b"%d" % number)
    size = "1,000 inputs"
    yield size, f"corpus minimize {FAULTS} corpus --out minimal"
    yield size, f"corpus merge {FAULTS} corpus --into merged"
    yield size, f"coverage {FAULTS} corpus"
    yield size, f"fuzz ../quiet --seeds corpus {BRIEFLY} --out campaign"
    yield size, "mutate-stats campaign"
    yield size, f"ci ../quiet --seeds corpus {BRIEFLY}"
    yield (
        size,
        "experiment run ../quiet --seeds corpus --arms crucible --trials 1 --time 1s --out e",
    )
    yield size, "experiment score e"
    size, store = "1,000 seeds, 100 shards", "../quiet --store store"
    job = f"--seeds corpus {BRIEFLY} --shards {100 * times} --scheduler manual"
    yield size, f"cluster submit {store} {job}"
    yield size, f"cluster shard {store} --index 0"
    yield size, "cluster status --store store"
    yield size, f"cluster collect --harness {store} --out collected"
    steps = b"a hello\n" + b"a alloc_buffer size=64\n" * (100 * times)
    write(folder / "steps.seq", steps)
    yield "100 steps", "rpc run --sequence steps.seq"


def values(folder: Path, times: int) -> Iterator[tuple[str, str]]:
    numbers = numpy.arange(5_000_000 * times, dtype="f4")
    numpy.save(folder / "a.npy", numbers)
    numpy.save(folder / "b.npy", numbers * 1.001)
    yield "20 MB", "value-diff a.npy b.npy"
    yield (
        "20 MB",
        f"value-manifest roundtrip --source json --converted gguf {ROUNDTRIP} --out r.json",
    )
    yield "20 MB", "value-roundtrip r.json"
    (folder / "expected").mkdir()
    for number in range(1000 * times):
        numpy.save(folder / f"expected/{number}.npy", numbers[number : number + 8])
    shutil.copytree(folder / "expected", folder / "actual")
    yield "1,000 pairs", "value-manifest matrix expected actual --out m.json"
    yield "1,000 pairs", "value-matrix m.json"


def checks(folder: Path, times: int) -> Iterator[tuple[str, str]]:
    for number in range(10 * times):
        write(folder / f"positives/{number}", b"a!%d" % number)
    capture = f"crucible --json capability-capture {FAULTS} positives --out locked"
    ran = subprocess.run(capture.split(), cwd=folder, capture_output=True, check=False)
    *locks, last = (
        f"capability-lock locked {row['id']} --by me --positive"
        for row in json.loads(ran.stdout)["captures"]
    )
    for line in locks:
        crucible(line, folder)
    yield "10 captures", last
    yield "10 captures", f"capability {FAULTS} locked"
    tensors = (
        b"  tensor: id=%d op=dup src=%d\n" % (at + 1, at) for at in range(1000 * times)
    )
    write(folder / "graph.seq", b"a graph_compute nodes=1\n" + b"".join(tensors))
    yield "1,000 tensors", "rpc compare graph.seq graph.seq"
    numpy.save(folder / "model.npy", numpy.arange(5_000_000 * times, dtype="f4"))
    tool = 'name = "cp"\nversion = ["echo", "1"]\ncommand = ["cp", "{model}", "{out}/it.npy"]\n'
    roles = (
        f"[{role}]\n{tool}" for role in ("reference", "direct", "converter", "reloaded")
    )
    write(folder / "run.toml", "".join(roles).encode())
    yield "20 MB", "value-run run.toml --model model.npy"


def sweep(folder: Path, times: int) -> list[tuple[str, str, float]]:
    folder.mkdir()
    return [
        (line, size, crucible(line, folder))
        for group in (files, findings, corpora, values, checks)
        for size, line in group(folder, times)
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "controls").symlink_to(ROOT / "controls")
        crucible("harness build --entry controls/faults/faults.cpp --out faults", work)
        crucible("harness new template", work)
        crucible("harness build --entry template/entry.cpp --out quiet", work)
        for line in SIZELESS:
            print(f"{crucible(line, work):6.2f} s  {line}")
        small, large = sweep(work / "small", 1), sweep(work / "large", 10)
        for (line, size, once), (_, _, tenfold) in zip(small, large, strict=True):
            print(
                f"{once:6.2f} s {tenfold:6.2f} s {tenfold / once:5.1f}x  {line[:24]:24}  {size}"
            )


if __name__ == "__main__":
    main()
