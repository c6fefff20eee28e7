"""Tours beside LKH and OR-Tools, and quadratic assignments beside SciPy."""

import csv
import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from bench import peak, tour_peers
from bench.permutations import Assignment, Tour, read_assignment, read_tour
from bench.suite import BenchError, Suite, heading, row, verdict


class Goal(NamedTuple):
    names: Sequence[str]
    seconds: float
    gap: float  # Per cent above the best known value.


SMALL = ("burma14", "gr17", "bays29", "berlin52", "brazil58", "kroA100")
MEDIUM = ("si175", "a280", "pcb442", "att532", "gr666", "dsj1000", "pr1002")
TOURS = (
    Goal((*SMALL, "ftv70", "kro124p"), 0.2, 0),
    Goal(MEDIUM, 1, 0.7),
    Goal(MEDIUM, 10, 0.2),
    Goal(["fnl4461"], 10, 1),
    Goal(["usa13509"], 10, 2),
)
ASSIGNMENTS = (
    Goal(["nug30", "bur26a", "chr25a"], 1, 0),
    Goal(["tai50a"], 10, 1),
    Goal(["tai100b"], 10, 0.3),
)
HUGE = "cities100k"
NAMES = (HUGE, *(name for goal in (*TOURS, *ASSIGNMENTS) for name in goal.names))
# Past this, OR-Tools' matrix and LKH's preprocessing outgrow the time limits.
MOST_CITIES_FOR_PEERS = 1002
COLUMNS = ("instance", "seconds", "boltzkit", "worst seed", "target", "result")


def _solve(
    suite: Suite,
    model: Tour | Assignment,
    *options: object,
    launcher: Sequence[str] = (),
) -> tuple[int, float]:
    """The objective, rescored here, and the seconds that the command reports."""
    path = suite.scratch / f"model{model.ending}"
    path.write_text(model.text())
    command = [*launcher, str(suite.binary), "solve", str(path), "--json"]
    command += ["--threads", "1", *map(str, options)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"`{' '.join(command)}` gave an error:\n{done.stderr}")
    report = json.loads(done.stdout)
    score = model.score(np.array(report["solution"]) - 1)
    if score != report["objective"]:
        raise BenchError(f"reported {report['objective']}, but it scores {score}")
    return score, report["seconds"]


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
    """A run ends once it has the best known value, which changes nothing but its time."""
    options = "--time", goal.seconds, "--target", best
    seeds = suite.seeds[:1] if _is_skimmed(suite, goal) else suite.seeds
    runs = [_solve(suite, model.shuffled(s), *options, "--seed", s) for s in seeds]
    values, seconds = zip(*runs, strict=True)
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
    length, seconds = _solve(suite, tour, "--time", 10, "--seed", 1, launcher=launcher)
    megabytes = peak.read(note)[0] / 1e6
    print(
        f"\n100,000 random cities: length {length} in {seconds:.1f} s and "
        f"{megabytes:.0f} MB; target under 300 MB: {verdict(megabytes < 300)}."
    )


def run_tours(suite: Suite) -> None:
    title = "Tours: median gap to the optimum, one thread; the peers run once"
    heading(title, *COLUMNS, "LKH", "OR-Tools")
    for goal, path, best in _cases(suite, "tsplib", TOURS):
        tour, theirs = read_tour(path), ["not run"] * 2
        ours = _ours(suite, goal, tour, best)
        if len(tour.values) <= MOST_CITIES_FOR_PEERS and not _is_skimmed(suite, goal):
            length, seconds = tour_peers.lkh(tour.shuffled(1), goal.seconds, best)
            routed = tour_peers.or_tools(tour.shuffled(1), goal.seconds)
            theirs = [f"{_gap(length, best)} in {seconds:.2g} s", _gap(routed, best)]
        row(path.stem, *ours, *theirs)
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
