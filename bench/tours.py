"""Tours beside LKH and OR-Tools, and quadratic assignments beside SciPy."""

import csv
import json
import os
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean, median, median_low
from typing import NamedTuple

import numpy as np

from bench import peak, tour_peers
from bench.everyday.cache import Answer, Cache
from bench.everyday.problem import Score
from bench.permutations import Assignment, Tour, read_assignment, read_tour
from bench.suite import BenchError, Suite, heading, row, verdict
from bench.tour_families import ASYMMETRIC, CLUSTERED, Family


class Goal(NamedTuple):
    names: Sequence[str]
    seconds: float
    gap: float  # Per cent above the best known value.


SMALL = ("burma14", "gr17", "bays29", "berlin52", "brazil58", "kroA100")
MEDIUM = ("si175", "a280", "pcb442", "att532", "gr666", "dsj1000", "pr1002")
TOURS = (
    Goal((*SMALL, "ftv70", "kro124p"), 0.2, 0),
    Goal(MEDIUM, 1, 0.01),
    Goal(["fnl4461"], 10, 0.03),
    Goal(["usa13509"], 10, 0.1),
)
ASSIGNMENTS = (
    Goal(["nug30", "bur26a", "chr25a"], 1, 0),
    Goal(["tai50a"], 10, 1),
    Goal(["tai100b"], 10, 0.3),
)
HUGE = "cities100k"
CLUSTERED_CASES = {f"{name}3000": (family, 3000) for name, family in CLUSTERED.items()}
ASYMMETRIC_CASES = {
    f"{name}{size}": (family, size)
    for size in (300, 1000)
    for name, family in ASYMMETRIC.items()
}
NAMES = (
    HUGE,
    *CLUSTERED_CASES,
    *ASYMMETRIC_CASES,
    *(name for goal in (*TOURS, *ASSIGNMENTS) for name in goal.names),
)
RACE = Goal(MEDIUM, 10, 0)
# Past this, OR-Tools' matrix and LKH's preprocessing outgrow the time limits.
MOST_CITIES_FOR_PEERS = 1002
COLUMNS = ("instance", "seconds", "boltzkit", "worst seed", "target", "result")


class Run(NamedTuple):
    objective: int  # Rescored here.
    seconds: float  # As the command reports them.
    whole_seconds: float  # With its start and its reading of the file.


def _solve(
    suite: Suite,
    model: Tour | Assignment,
    *options: object,
    launcher: Sequence[str] = (),
) -> Run:
    path = suite.scratch / f"model{model.ending}"
    path.write_text(model.text())
    command = [*launcher, str(suite.binary), "solve", str(path), "--json"]
    command += ["--threads", "1", *map(str, options)]
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    whole_seconds = time.perf_counter() - began
    if done.returncode != 0:
        raise BenchError(f"`{' '.join(command)}` gave an error:\n{done.stderr}")
    report = json.loads(done.stdout)
    score = model.score(np.array(report["solution"]) - 1)
    if score != report["objective"]:
        raise BenchError(f"reported {report['objective']}, but it scores {score}")
    return Run(score, report["seconds"], whole_seconds)


def _runs(
    suite: Suite, model: Tour | Assignment, seeds: range, *options: object
) -> list[Run]:
    return [_solve(suite, model.shuffled(s), *options, "--seed", s) for s in seeds]


def _cases(
    suite: Suite, folder: str, goals: Sequence[Goal]
) -> Iterator[tuple[Goal, Path, int]]:
    data = Path(os.environ["BOLTZKIT_DATA"]) / folder
    with (data / "best-known.csv").open() as file:
        listed = {Path(entry["file"]).stem: entry for entry in csv.DictReader(file)}
    for goal in goals:
        for name in suite.select(goal.names):
            yield goal, data / listed[name]["file"], int(listed[name]["best"])


def _gap(value: float | None, best: int) -> str:
    if value is None:
        return "no answer"
    return "0" if value == best else f"{100 * (value / best - 1):.3f}%"


def _is_skimmed(suite: Suite, goal: Goal) -> bool:
    return suite.quick and goal.seconds > 1


def _ours(suite: Suite, goal: Goal, model: Tour | Assignment, best: int) -> list[str]:
    """A run ends once it has the value `best`, which changes nothing but its time."""
    options = "--time", goal.seconds, "--target", best
    seeds = suite.seeds[:1] if _is_skimmed(suite, goal) else suite.seeds
    values, seconds, _ = zip(*_runs(suite, model, seeds, *options), strict=True)
    return [
        f"{goal.seconds:g}",
        f"{_gap(median(values), best)} in {median(seconds):.2g} s",
        _gap(max(values), best),
        f"{goal.gap:g}%",
        verdict(median(values) <= best * (1 + goal.gap / 100)),
    ]


def _memory(suite: Suite) -> None:
    points = np.random.default_rng(1).integers(10**6, size=(100_000, 2))
    note = suite.scratch / "peak"
    launcher = peak.launcher(note)
    tour = Tour("EUC_2D", points.astype(np.float64))
    length, seconds, _ = _solve(
        suite, tour, "--time", 10, "--seed", 1, launcher=launcher
    )
    megabytes = peak.read(note)[0] / 1e6
    print(
        f"\n100,000 random cities: length {length} in {seconds:.1f} s and "
        f"{megabytes:.0f} MB; target under 300 MB: {verdict(megabytes < 300)}."
    )


def _lkh(
    name: str, tour: Tour, seed: int, limit: float, best: int = 0
) -> tuple[int, float]:
    def compute() -> Answer:
        length, seconds = tour_peers.lkh(tour.shuffled(seed), limit, best)
        return Answer(Score(length), "LKH", seconds=seconds)

    key = f"tour {name}, {limit:g} s, seed {seed}"
    answer = Cache(may_compute=True).get(key, compute)
    assert answer is not None
    return int(answer.score.value), answer.seconds


def _race(suite: Suite) -> None:
    """LKH is told the optimum, so that it too stops as soon as it has its answer."""
    if not suite.select(RACE.names):
        return
    title = f"Tours: median seconds to LKH's median length, with a limit of {RACE.seconds:g} s"
    heading(title, "instance", "LKH's gap", "LKH", "boltzkit", "share of LKH's time")
    shares = []
    for goal, path, best in _cases(suite, "tsplib", [RACE]):
        tour = read_tour(path)
        theirs = [_lkh(path.stem, tour, s, goal.seconds, best) for s in suite.seeds]
        length = median_low(length for length, _ in theirs)
        their_time = median(seconds for _, seconds in theirs)
        runs = _runs(
            suite, tour, suite.seeds, "--time", goal.seconds, "--target", length
        )
        ours = median_low(
            run.seconds if run.objective <= length else np.inf for run in runs
        )
        shares.append(ours / their_time)
        row(
            path.stem,
            _gap(length, best),
            f"{their_time:.2g}",
            f"{ours:.2g}",
            f"{shares[-1]:.2f}",
        )
    mean = geometric_mean(shares)
    print(f"\nGeometric mean {mean:.2f}; target 0.5: {verdict(mean <= 0.5)}.")


def _generated(
    suite: Suite, cases: Mapping[str, tuple[Family, int]], limit: float
) -> Iterator[tuple[str, Tour, int, float]]:
    """Each chosen case, with the length and the seconds of one run of LKH."""
    for name in suite.select(cases):
        family, size = cases[name]
        tour = family(size, np.random.default_rng(1))
        yield name, tour, *_lkh(name, tour, 1, limit)


def _clustered(suite: Suite) -> None:
    if not suite.select(CLUSTERED_CASES):
        return
    limit = 5 if suite.quick else 30
    title = f"Clustered cities: median gap to LKH, which has {limit} s after its preprocessing"
    heading(title, *COLUMNS, "LKH's seconds")
    for name, tour, length, seconds in _generated(suite, CLUSTERED_CASES, limit):
        row(name, *_ours(suite, Goal([name], 10, 0.1), tour, length), f"{seconds:.1f}")


def _asymmetric(suite: Suite) -> None:
    if not suite.select(ASYMMETRIC_CASES):
        return
    limit, seeds = (2, suite.seeds[:1]) if suite.quick else (10, suite.seeds)
    title = f"Asymmetric tours, no options: median gap to LKH, which has {limit} s after its preprocessing"
    heading(
        title, "instance", "boltzkit", "worst seed", "whole command", "1% in 3 s", "LKH"
    )
    for name, tour, length, their_time in _generated(suite, ASYMMETRIC_CASES, limit):
        values, _, seconds = zip(*_runs(suite, tour, seeds), strict=True)
        gaps = _gap(median(values), length), _gap(max(values), length)
        is_met = median(values) <= 1.01 * length and median(seconds) <= 3
        row(
            name,
            *gaps,
            f"{median(seconds):.2g} s",
            verdict(is_met),
            f"{their_time:.2g} s",
        )


def _published(suite: Suite) -> None:
    title = "Tours: median gap to the optimum, one thread; the peers run once"
    heading(title, *COLUMNS, "LKH", "OR-Tools")
    for goal, path, best in _cases(suite, "tsplib", TOURS):
        tour, theirs = read_tour(path), ["not run"] * 2
        ours = _ours(suite, goal, tour, best)
        if len(tour.values) <= MOST_CITIES_FOR_PEERS and not _is_skimmed(suite, goal):
            length, seconds = _lkh(path.stem, tour, 1, goal.seconds, best)
            routed = tour_peers.or_tools(tour.shuffled(1), goal.seconds)
            theirs = [f"{_gap(length, best)} in {seconds:.2g} s", _gap(routed, best)]
        row(path.stem, *ours, *theirs)


def run_tours(suite: Suite) -> None:
    _published(suite)
    _race(suite)
    _clustered(suite)
    _asymmetric(suite)
    if suite.select([HUGE]):
        _memory(suite)


def run_assignments(suite: Suite) -> None:
    title = "Assignments: median gap to the best known, one thread; SciPy runs once"
    heading(title, *COLUMNS, "SciPy")
    for goal, path, best in _cases(suite, "qaplib", ASSIGNMENTS):
        model, theirs = read_assignment(path), "not run"
        ours = _ours(suite, goal, model, best)
        if not _is_skimmed(suite, goal):
            cost = tour_peers.scipy_restarts(model.shuffled(1), goal.seconds)
            theirs = _gap(cost, best)
        row(path.stem, *ours, theirs)
