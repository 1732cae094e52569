"""Prints what SciPy and lifelines make of some samples: python expected.py > expected.json"""

import json
import math
import random

import lifelines  # type: ignore[import-untyped]
import scipy  # type: ignore[import-untyped]
from lifelines.statistics import logrank_test  # type: ignore[import-untyped]
from scipy import stats

Case = dict[str, object]
Waits = list[tuple[int, bool]]

EXACT_LIMIT = 60
rng = random.Random(1)


def draw(count: int, low: int, high: int) -> list[int]:
    return [rng.randint(low, high) for _ in range(count)]


def median(values: list[int]) -> Case:
    low, high = stats.quantile_test(values).confidence_interval(0.95)
    interval = (
        [min(values), max(values)] if math.isnan(low) else [float(low), float(high)]
    )
    trimmed = sorted(values).index(int(interval[0]))
    return {
        "values": values,
        "median": float(stats.scoreatpercentile(values, 50)),
        "interval": interval,
        "confidence": 1 - 2 * stats.binom.cdf(trimmed, len(values), 0.5),
    }


def ranks(sample: list[int], other: list[int]) -> Case:
    pooled = sample + other
    if len(pooled) > EXACT_LIMIT:
        method = "asymptotic"
    elif len(set(pooled)) == len(pooled):
        method = "exact"
    else:
        method = stats.PermutationMethod(n_resamples=math.inf)
    result = stats.mannwhitneyu(sample, other, method=method)
    wins = sum((a > b) + (a == b) / 2 for a in sample for b in other)
    a12 = wins / (len(sample) * len(other))
    return {
        "sample": sample,
        "other": other,
        "u": result.statistic,
        "p": result.pvalue,
        "a12": a12,
    }


def survival(sample: Waits, other: Waits) -> Case:
    times, seen = zip(*sample, strict=True)
    other_times, other_seen = zip(*other, strict=True)
    curve = lifelines.KaplanMeierFitter().fit(times, seen)
    test = logrank_test(times, other_times, seen, other_seen)
    events = sorted({time for time, observed in sample if observed})
    middle = curve.median_survival_time_
    return {
        "sample": sample,
        "other": other,
        "steps": [[time, curve.predict(time)] for time in events],
        "median": None if math.isinf(middle) else middle,
        "chi_squared": test.test_statistic,
        "p": test.p_value,
    }


def waits(count: int, longest: int, end: int) -> Waits:
    return [(min(time, end), time <= end) for time in draw(count, 1, longest)]


def main() -> None:
    cases = {
        "medians": [
            median(rng.sample(range(999), count)) for count in (1, 2, 5, 6, 9, 20, 31)
        ],
        "ranks": [
            ranks([6, 7, 8, 9, 10], [1, 2, 3, 4, 5]),
            ranks([3], [1, 5]),
            ranks([4, 4, 4], [4, 4, 4]),
            ranks(draw(5, 2, 5), draw(5, 0, 3)),
            ranks(draw(4, 0, 2), draw(8, 0, 4)),
            ranks(list(range(1, 60, 2)), list(range(10, 70, 2))),
            ranks(draw(35, 2, 9), draw(40, 0, 8)),
        ],
        "survivals": [
            survival(waits(5, 9, 10), waits(5, 40, 10)),
            survival(waits(21, 14, 10), waits(15, 25, 10)),
            survival([(10, False)] * 5, waits(5, 6, 10)),
            survival(
                [(1, True), (2, False), (2, True), (3, True), (4, False)],
                waits(7, 6, 4),
            ),
        ],
    }
    # One case a line.
    parts = [
        f'"{name}": [\n' + ",\n".join(map(json.dumps, listed)) + "\n]"
        for name, listed in cases.items()
    ]
    source = f'"source": "SciPy {scipy.__version__}, lifelines {lifelines.__version__}"'
    print("{\n" + ",\n".join([source, *parts]) + "\n}")


if __name__ == "__main__":
    main()
