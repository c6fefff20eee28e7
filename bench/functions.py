"""`boltzkit minimize` beside SciPy's dual_annealing, on shifted test functions."""

import importlib
import json
import math
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

import numpy as np
from numpy.typing import NDArray

from bench.suite import BenchError, Suite, heading, ratio_cells, row, verdict

Vector = NDArray[np.float64]

SOLVED = 1e-4
DIMENSIONS = (2, 10, 30)
HARD_SECONDS = 2.0
SCHWEFEL_DEPTH = 418.9828872724338
# How far an optimum may move from the centre, as a share of the distance to a bound.
SHIFT = 0.6


def _rastrigin(z: Vector) -> float:
    return float(np.sum(z * z + 10 - 10 * np.cos(2 * np.pi * z)))


def _ackley(z: Vector) -> float:
    bowl = math.exp(-0.2 * math.sqrt(z @ z / len(z)))
    return 20 + math.e - 20 * bowl - math.exp(np.cos(2 * np.pi * z).sum() / len(z))


def _schwefel(z: Vector) -> float:
    return float(np.sum(SCHWEFEL_DEPTH - z * np.sin(np.sqrt(np.abs(z)))))


def _griewank(z: Vector) -> float:
    ripples = np.prod(np.cos(z / np.sqrt(np.arange(1, len(z) + 1))))
    return float(1 + z @ z / 4000 - ripples)


def _rosenbrock(z: Vector) -> float:
    return float(np.sum(100 * (z[1:] + 1 - (z[:-1] + 1) ** 2) ** 2 + z[:-1] ** 2))


@dataclass(frozen=True)
class Function:
    """A function of z whose least value is 0, in NumPy and as a formula."""

    bound: float
    score: Callable[[Vector], float]
    formula: str
    shift: float = SHIFT
    rotated: bool = False


RASTRIGIN = "sum(i=1..n, z(i)^2 + 10 - 10*cos(2*pi*z(i)))"
FUNCTIONS = {
    "Rastrigin": Function(5.12, _rastrigin, RASTRIGIN),
    "Ackley": Function(
        32.768,
        _ackley,
        "20 + e - 20*exp(-0.2*sqrt(sum(i=1..n, z(i)^2)/n))"
        " - exp(sum(i=1..n, cos(2*pi*z(i)))/n)",
    ),
    # Its optimum is near a corner already, and it goes below 0 past 525.
    "Schwefel": Function(
        500,
        _schwefel,
        f"sum(i=1..n, {SCHWEFEL_DEPTH} - z(i)*sin(sqrt(abs(z(i)))))",
        shift=0.04,
    ),
    "Griewank": Function(
        600,
        _griewank,
        "1 + sum(i=1..n, z(i)^2)/4000 - prod(i=1..n, cos(z(i)/sqrt(i)))",
    ),
    "Rosenbrock": Function(
        5, _rosenbrock, "sum(i=1..n-1, 100*(z(i+1) + 1 - (z(i) + 1)^2)^2 + z(i)^2)"
    ),
}
# Each with the share of runs that should solve it in ten dimensions.
HARD = {
    "Griewank": (FUNCTIONS["Griewank"], 0.9),
    "rotated-Rastrigin": (Function(5.12, _rastrigin, RASTRIGIN, rotated=True), 0.5),
}
NAMES = [*{**FUNCTIONS, **HARD}]


class Case:
    """A function with its optimum moved, and its axes turned, by a seed."""

    def __init__(self, function: Function, size: int, seed: int) -> None:
        random = np.random.default_rng([seed, size])
        self.function, self.size, self.seed = function, size, seed
        self.shift = function.bound * function.shift * random.uniform(-1, 1, size)
        self.rotation = np.linalg.qr(random.normal(size=(size, size)))[0]

    def score(self, x: Vector) -> float:
        z = x - self.shift
        return self.function.score(self.rotation @ z if self.function.rotated else z)

    def formula(self) -> str:
        z = "z(i) = x[i] - s[i]"
        if self.function.rotated:
            z = f"R = {self.rotation.tolist()}; "
            z += "z(i) = sum(j=1..n, R[i,j]*(x[j] - s[j]))"
        shift = self.shift.tolist()
        return f"n = {self.size}; s = {shift}; {z}; {self.function.formula}"


@dataclass(frozen=True)
class Hit:
    """What it took to reach a value below SOLVED."""

    evaluations: int
    seconds: float


def _ours(suite: Suite, case: Case, *options: str) -> Hit | None:
    bound = case.function.bound
    command = [str(suite.binary), "minimize", case.formula(), "--json", *options]
    command += ["--var", f"x[1..{case.size}]={-bound}..{bound}", "--threads", "1"]
    command += ["--target", str(SOLVED), "--seed", str(case.seed)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"`boltzkit minimize` gave {done.returncode}:\n{done.stderr}")
    report = json.loads(done.stdout)
    point = np.array(report["solution"])
    score = case.score(point)
    if np.abs(point).max() > bound or abs(score - report["objective"]) > 1e-9:
        raise BenchError(f"reported {report['objective']}, but {point} scores {score}")
    return Hit(report["evaluations"], report["seconds"]) if score <= SOLVED else None


class _Ended(Exception):
    """Stops SciPy at the very evaluation that meets the target or the deadline."""


def _scipy(case: Case, seconds: float | None = None) -> Hit | None:
    """With its defaults, or with as many iterations as `seconds` allow."""
    anneal = importlib.import_module("scipy.optimize").dual_annealing
    evaluations = 0
    hit: Hit | None = None

    def objective(x: Vector) -> float:
        nonlocal evaluations, hit
        evaluations += 1
        value, elapsed = case.score(x), time.perf_counter() - start
        if value <= SOLVED:
            hit = Hit(evaluations, elapsed)
        if hit or (seconds and elapsed > seconds):
            raise _Ended
        return value

    bounds = [(-case.function.bound, case.function.bound)] * case.size
    start = time.perf_counter()
    try:
        anneal(objective, bounds, rng=case.seed, maxiter=10**9 if seconds else 1000)
    except _Ended:
        pass
    return hit


def _medians(hits: Sequence[Hit]) -> tuple[float, float]:
    return median(h.evaluations for h in hits), median(h.seconds for h in hits)


def _cells(hits: Sequence[Hit], runs: int) -> list[str]:
    if not hits:
        return [f"0 of {runs}", "", ""]
    evaluations, seconds = _medians(hits)
    return [f"{len(hits)} of {runs}", f"{evaluations:,.0f}", f"{seconds * 1e3:.3g}"]


COLUMNS = [
    f"{solver}: {measure}"
    for solver in ("boltzkit", "SciPy")
    for measure in ("solved", "evaluations", "ms")
]


def _defaults(suite: Suite, names: list[str]) -> None:
    title = f"Functions to {SOLVED:g}: defaults, one thread, medians of the solved runs"
    heading(title, "function", "dimensions", *COLUMNS)
    ratios, as_often, runs = [], [], len(suite.seeds)
    for name in names:
        for size in DIMENSIONS:
            cases = [Case(FUNCTIONS[name], size, seed) for seed in suite.seeds]
            ours = [hit for case in cases if (hit := _ours(suite, case))]
            theirs = [hit for case in cases if (hit := _scipy(case))]
            row(name, size, *_cells(ours, runs), *_cells(theirs, runs))
            as_often.append(len(ours) >= len(theirs))
            if ours and theirs:
                ratios.append(np.divide(_medians(theirs), _medians(ours)))
    heading("Functions: summary", "measure", "figure", "target", "result")
    figure = f"{sum(as_often)} of {len(as_often)}"
    row("solved at least as often", figure, "all", verdict(all(as_often)))
    measures = [("fewer evaluations", 1), ("sooner", 20)] if ratios else []
    for column, (measure, target) in enumerate(measures):
        mean = geometric_mean(ratio[column] for ratio in ratios)
        label = f"{measure}, geometric mean of the {len(ratios)} that both solved"
        row(label, *ratio_cells(mean, target))


def _hard(suite: Suite, names: list[str]) -> None:
    runs = 2 * len(suite.seeds)
    title = f"Hard functions in 10 dimensions, {HARD_SECONDS:g} s"
    heading(title, "function", *COLUMNS, "target", "result")
    for name in names:
        function, share = HARD[name]
        cases = [Case(function, 10, seed) for seed in range(1, runs + 1)]
        timed = "--time", str(HARD_SECONDS)
        ours = [hit for case in cases if (hit := _ours(suite, case, *timed))]
        theirs = [hit for case in cases if (hit := _scipy(case, HARD_SECONDS))]
        cells = *_cells(ours, runs), *_cells(theirs, runs)
        row(name, *cells, f"{share:.0%}", verdict(len(ours) >= share * runs))


def run(suite: Suite) -> None:
    if names := suite.select(FUNCTIONS):
        _defaults(suite, names)
    if names := suite.select(HARD):
        _hard(suite, names)
