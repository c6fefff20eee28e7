"""The whole command as a user meets it: start-up, reading, memory and deadlines."""

from statistics import median

from bench import ours, peak
from bench.suite import Instance, Suite, heading, row, verdict

DEADLINE = 5.0
TOLERANCE = 0.1


def _limit(name: str, measure: str, value: float, limit: float, unit: str) -> None:
    cells = f"{value:.3g} {unit}", f"under {limit:g} {unit}", verdict(value < limit)
    row(name, measure, *cells)


def _ready_seconds(suite: Suite, instance: Instance, seeds: range) -> float:
    return median(
        ours.solve(suite, instance, sweeps=1, threads=1, seed=seed).wall_seconds
        for seed in seeds
    )


def _million(suite: Suite) -> None:
    instance = suite.load("million")
    seeds = suite.seeds[:1] if suite.quick else suite.seeds
    ready = _ready_seconds(suite, instance, seeds)
    _limit("million", "whole command, `--sweeps 1`", ready, 2, "s")

    note = suite.scratch / "peak"
    launcher = peak.launcher(note)
    answers, peaks = [], []
    for seed in seeds:
        answers.append(
            ours.solve(suite, instance, launcher, time=DEADLINE, threads=1, seed=seed)
        )
        peaks.append(peak.read(note)[0])
    timed = f"`--time {DEADLINE:g}`"
    _limit("million", f"peak memory, {timed}", max(peaks) / 1e6, 500, "MB")
    worst = max((each.seconds for each in answers), key=lambda t: abs(t - DEADLINE))
    wall = median(each.wall_seconds for each in answers)
    row(
        "million",
        f"worst solving time, {timed}",
        f"{worst:.2f} s (whole command {wall:.2f} s)",
        f"within {TOLERANCE:.0%}",
        verdict(abs(worst - DEADLINE) <= TOLERANCE * DEADLINE),
    )


def run(suite: Suite) -> None:
    heading("The whole command", "instance", "measure", "boltzkit", "target", "result")
    if suite.select(["qubo20"]):
        instance = suite.load("qubo20")
        # So short a time is noisy, and repeats are cheap.
        seconds = median(
            ours.solve(suite, instance, seed=seed).wall_seconds for seed in range(21)
        )
        _limit("qubo20", "whole command, no options", seconds * 1e3, 10, "ms")
    if suite.select(["K2000"]):
        seconds = _ready_seconds(suite, suite.load("K2000"), suite.seeds)
        _limit("K2000", "whole command, unpacked, `--sweeps 1`", seconds, 0.3, "s")
    if suite.select(["million"]):
        _million(suite)
