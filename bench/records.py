"""The default method against the best known values, and against plain annealing."""

import math
from statistics import fmean, median, variance

from bench import ours
from bench.fresh import FRESH
from bench.suite import Instance, Suite, heading, row, verdict

SEEDS = range(1, 7)
# Each row's instances, the share of the best known that may be missing, and its seconds.
GOALS: tuple[tuple[tuple[str, ...], float, float], ...] = (
    (("G1", "G6", "G11", "G43", "G48"), 0, 0.05),
    (("G18", "G22", "G27", "G32"), 0, 1),
    (("G14", "G35", "G37", "G39", "G42", "G51", "G55"), 0, 10),
    (("G58", "G70"), 0.0003, 10),
    (("G60",), 0.0002, 10),
    (("G64",), 0.0008, 10),
    (("G67", "G77"), 0, 3),
    (("G81",), 0, 20),
    (("K2000",), 0, 30),
    (("p3000.1.sparse.gz",), 0, 2),
    (("a51.qubo", "TSP48cities.qubo"), 0, 10),
)
SMALL_PREFIXES = ("bqp", "be", "gka", "g05", "pm1s", "w05", "t2g", "t3g")
SMALL_SECONDS = 0.2
# The times at which the two methods are compared, each with its number of seeds.
DURATIONS = ((0.01, 20), (0.1, 10), (1, 3))


def _reach(suite: Suite, name: str, missing: float, limit: float) -> None:
    instance, record = suite.load(name), suite.listings[name].best
    sign = instance.model.sign
    goal = record - sign * missing * abs(record)
    answers = [
        ours.solve(suite, instance, time=limit, target=goal, threads=1, seed=seed)
        for seed in SEEDS
    ]
    times = [
        a.seconds if sign * (a.objective - goal) >= 0 else math.inf for a in answers
    ]
    hits = sum(map(math.isfinite, times))
    third = sorted(times)[len(times) // 2 - 1]
    row(
        name,
        f"{goal:.10g}",
        f"{limit:g} s",
        f"{hits} of {len(times)}",
        f"{third:.2g} s" if math.isfinite(third) else "",
        f"{median(answer.objective for answer in answers):.10g}",
        verdict(2 * hits >= len(times)),
    )


def run(suite: Suite) -> None:
    heading(
        "Reaching the best known: one thread, `--time` and `--target`",
        *("instance", "goal", "limit", "seeds", "half of them by", "median", "result"),
    )
    small = tuple(name for name in suite.listings if name.startswith(SMALL_PREFIXES))
    for names, missing, limit in (*GOALS, (small, 0, SMALL_SECONDS)):
        for name in suite.select(names):
            _reach(suite, name, missing, limit)


def _lead(suite: Suite, instance: Instance, seconds: float, seeds: int) -> str:
    """The difference of the two methods' means, and its standard error."""
    default, plain = (
        [
            ours.solve(
                suite, instance, method=method, time=seconds, threads=1, seed=seed
            ).objective
            for seed in range(seeds)
        ]
        for method in ("auto", "anneal")
    )
    scale = abs(fmean(plain))
    lead = instance.model.sign * (fmean(default) - fmean(plain)) / scale
    error = math.sqrt((variance(default) + variance(plain)) / seeds) / scale
    return f"{lead:+.2%} ± {error:.2%}"


def against_plain(suite: Suite) -> None:
    heading(
        "The default method's lead over plain annealing in the same time, ± a standard error",
        "model",
        *(f"{seconds:g} s, {seeds} seeds" for seconds, seeds in DURATIONS),
    )
    for name in suite.select(FRESH):
        instance = suite.load(name)
        row(name, *(_lead(suite, instance, *duration) for duration in DURATIONS))
