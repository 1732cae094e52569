"""Seeded cases that NumPy writes, and NumPy's own answer to each.

`write` makes the files and matrix.json. `check` holds results.json against the answers.
"""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors.numpy

CASES = 1500
NUMPY = ["f2", "f4", "f8"] * 4 + ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
NARROW = ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz"]
NARROW += ["float8_e5m2fnuz", "float8_e8m0fnu"]
SHAPES = [(), (0,), (3, 0, 2), (1,), (7,), (4, 5), (2, 3, 4), (1, 9), (1300,), (37, 41)]
np.seterr(all="ignore")


def is_float(dtype):
    return dtype.kind not in "biu" or dtype.name in NARROW


def bits(array):
    return array.view(f"u{array.itemsize}")


def reference_values(rng, dtype, count):
    anything = np.frombuffer(rng.bytes(count * dtype.itemsize), dtype).copy()
    if dtype.kind == "b":
        return rng.random(count) < 0.5
    if not is_float(dtype) or rng.random() < 0.15:
        return anything
    values = (rng.standard_normal(count) * 10.0 ** rng.integers(-3, 3)).astype(dtype)
    info = ml_dtypes.finfo(dtype)
    odd = [0.0, -0.0, float(info.smallest_subnormal), float(info.max), np.inf, -np.inf]
    odd += [np.nan] * int(rng.random() < 0.3)
    chosen = rng.random(count) < rng.choice([0, 0.1])
    values[chosen] = rng.choice(odd, chosen.sum()).astype(dtype)
    return values


def candidate_values(rng, reference, policy):
    values, count = reference.copy(), reference.size
    chosen = rng.random(count) < rng.choice([0, 2 / max(count, 1), 0.3, 1])
    if not is_float(values.dtype):
        bits(values)[chosen] ^= 1
        if values.dtype.kind != "b" and rng.random() < 0.3:
            values[chosen] = ~values[chosen]
        return values
    wide = reference.astype("f8")
    way = rng.choice(["edge", "edge", "inside", "zeros", "payload", "odd"])
    if way in ["edge", "inside"]:
        room = policy["atol"] + policy["rtol"] * np.abs(wide)
        room *= rng.choice([-1, 1], count) * (1 if way == "edge" else 0.4)
        chosen &= np.isfinite(wide)
        values[chosen] = (wide + room).astype(values.dtype)[chosen]
        if way == "edge":
            step = rng.integers(-1, 2, chosen.sum())
            bits(values)[chosen] += step.astype(bits(values).dtype)
    elif way == "zeros":
        values[wide == 0] = (-wide[wide == 0]).astype(values.dtype)
    elif way == "payload":
        bits(values)[np.isnan(wide)] ^= 1
    else:
        odd = rng.choice([np.inf, -np.inf, np.nan, 0.0], chosen.sum())
        values[chosen] = odd.astype(values.dtype)
    return values


def tensor_pair(rng, types, shape, policy):
    dtype = np.dtype(rng.choice(types))
    reference = reference_values(rng, dtype, int(np.prod(shape)))
    candidate = candidate_values(rng, reference, policy)
    return [reference.reshape(shape), candidate.reshape(shape)]


def with_layouts(rng, pair):
    swapped, fortran = rng.random(2) < 0.3
    change = rng.choice(["type", "swap", "order", "shape"] + [""] * 12)
    odd_one = rng.integers(2)
    for side, array in enumerate(pair):
        own = change if side == odd_one else ""
        if own == "type":
            array = array.astype(rng.choice(["f2", "f4", "f8", "i4"]))
        if own == "shape":
            array = array.reshape((1, *array.shape))
        if swapped != (own == "swap"):
            array = array.byteswap().view(array.dtype.newbyteorder())
        yield array.copy(order="F" if fortran != (own == "order") else "C")


def cases():
    """Each has a container, a policy, and pairs of arrays."""
    for seed in range(CASES):
        rng = np.random.default_rng(seed)
        policy = {
            "atol": rng.choice([0, 0, 1e-7, 1e-3, 0.5]),
            "rtol": rng.choice([0, 0, 1e-6, 0.01]),
            "nan": rng.choice(["equal", "differ"]),
            "signed_zero": rng.choice(["equal", "differ"]),
        }
        kind = ["npy", "npy", "npy", "npz", "safetensors"][seed % 5]
        pairs = []
        for _ in range(1 if kind == "npy" else rng.integers(1, 4)):
            # These take several chunks, and a thread for each file.
            is_large = seed % 100 < 5 and seed < 400
            shape = (523, 601) if is_large else SHAPES[rng.integers(len(SHAPES))]
            if kind == "safetensors":
                pairs.append(tensor_pair(rng, NUMPY + NARROW * 4, shape, policy))
            else:
                pair = tensor_pair(rng, NUMPY, shape, policy)
                pairs.append(list(with_layouts(rng, pair)))
        yield rng, kind, policy, pairs
    # Every value of each narrow float, against the same number in 64 bits.
    for name in ["float16", *NARROW]:
        width = np.dtype(name).itemsize
        every = np.arange(256**width, dtype=f"u{width}").view(name)
        policy = {"atol": 0, "rtol": 0, "nan": "equal", "signed_zero": "differ"}
        yield rng, "safetensors", policy, [[every, every.astype("f8")]]


def save(rng, path, arrays):
    names = rng.permutation(len(arrays))
    named = {f"t{name}": arrays[name] for name in names}
    if path.suffix == ".safetensors":
        safetensors.numpy.save_file(named, path)
    elif path.suffix == ".npz":
        (np.savez if rng.random() < 0.5 else np.savez_compressed)(path, **named)
    else:
        with path.open("wb") as file:
            version = (int(rng.integers(1, 4)), 0)
            np.lib.format.write_array(file, arrays[0], version)
    return {"path": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}


def write():
    listed = []
    for number, (rng, kind, policy, pairs) in enumerate(cases()):
        listed.append({"policy": policy})
        for at, side in enumerate(["reference", "candidate"]):
            path = Path(f"{number}-{side}.{kind}")
            listed[-1][side] = save(rng, path, [pair[at] for pair in pairs])
    Path("matrix.json").write_text(json.dumps({"schema_version": 1, "pairs": listed}))


def float_mismatches(x, y, policy):
    finite = np.isfinite(x) & np.isfinite(y)
    within = np.abs(y - x) <= policy["atol"] + policy["rtol"] * np.abs(x)
    matches = np.where(finite, within, x == y)
    if policy["nan"] == "equal":
        matches |= np.isnan(x) & np.isnan(y)
    if policy["signed_zero"] == "differ":
        matches &= ~((x == 0) & (y == 0) & (np.signbit(x) != np.signbit(y)))
    return ~matches


def steps(array):
    """Each float's place in the order of its type."""
    raw = bits(array.astype(array.dtype.newbyteorder("="))).astype(object)
    sign = 1 << (8 * array.itemsize - 1)
    if array.dtype.name == "float8_e8m0fnu":
        return raw
    return np.where(raw >= sign, sign - raw, raw)


def check_figures(figures, reference, candidate, order, policy):
    left, right = reference.ravel(order), candidate.ravel(order)
    x, y = left.astype("f8"), right.astype("f8")
    finite = np.isfinite(x) & np.isfinite(y)
    if is_float(left.dtype):
        wrong, errors = float_mismatches(x, y, policy), np.abs(y - x)
        if left.dtype.name == right.dtype.name:
            ulps = np.abs(steps(left) - steps(right))[finite].max(initial=0)
            assert figures["max_ulp_error"] == ulps
    else:
        errors = np.abs(left.astype(object) - right.astype(object))
        wrong = left != right
        assert figures["max_ulp_error"] == errors.max(initial=0)
    assert figures["mismatches"] == wrong.sum()
    assert figures["reference_nans"] == np.isnan(x).sum()
    assert figures["candidate_nans"] == np.isnan(y).sum()
    absolute = errors.astype("f8")[finite]
    relative = (absolute / np.abs(x[finite]))[x[finite] != 0]
    for name, each in [("absolute", absolute), ("relative", relative)]:
        largest = each.max(initial=0)
        assert figures[f"max_{name}_error"] == (largest if largest < np.inf else None)
    if wrong.any():
        severity = np.where(wrong, np.where(finite, errors, np.inf), -1)
        for name, at in [("first", wrong.argmax()), ("worst", severity.argmax())]:
            index = np.unravel_index(at, reference.shape, order)
            assert figures[name]["index"] == list(index)
            assert is_float(left.dtype) or (
                figures[name]["candidate"] == str(right[at]).lower()
            )
    for name in ["atol", "rtol"]:
        if passing := figures[f"passing_{name}"]:
            assert not float_mismatches(x, y, policy | {name: passing}).any()
            # The other tolerance gives up what rounding their sum could make up for.
            less = {key: policy[key] * (1 - 1e-14) for key in ["atol", "rtol"]}
            less[name] = min(passing * 0.999, passing - 1e-322)
            assert float_mismatches(x, y, policy | less).any()
    if is_float(left.dtype) and wrong.any() and absolute.max(initial=0) < 1e300:
        is_curable = not (wrong & ~(finite & (errors > 0))).any()
        assert (figures["passing_atol"] is not None) == is_curable
    lengths = np.linalg.norm(x[finite]), np.linalg.norm(y[finite])
    if all(1e-100 < length < 1e100 for length in lengths):
        cosine = x[finite] @ y[finite] / lengths[0] / lengths[1]
        assert abs(figures["cosine_similarity"] - cosine) < 1e-9
    return wrong.any()


def diverges(tensor, reference, candidate, policy):
    pair = reference, candidate
    fortran = [np.isfortran(array) for array in pair]
    floats = all(is_float(array.dtype) for array in pair)
    alike = floats or reference.dtype.name == candidate.dtype.name
    if reference.shape != candidate.shape or not alike:
        assert tensor["figures"] is None
        return True
    order = "F" if all(fortran) else "C"
    wrong = check_figures(tensor["figures"], reference, candidate, order, policy)
    return wrong or reference.dtype != candidate.dtype or fortran[0] != fortran[1]


def check():
    results, seen = json.loads(Path("results.json").read_text())["pairs"], Counter()
    for (_, _, policy, pairs), result in zip(cases(), results, strict=True):
        print(result["name"], result["reason"], file=sys.stderr)
        tensors = sorted(result["tensors"], key=lambda it: it["reference"]["name"])
        each = [diverges(a, *b, policy) for a, b in zip(tensors, pairs, strict=True)]
        assert result["verdict"] == ("DIVERGED" if any(each) else "MATCH")
        for at, side in enumerate(["reference", "candidate"]):
            nans = sum(np.isnan(pair[at].astype("f8")).sum() for pair in pairs)
            assert result[side]["nans"] == nans
        seen[result["verdict"]] += 1
    print(json.dumps(seen))


{"write": write, "check": check}[sys.argv[1]]()
