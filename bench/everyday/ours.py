"""Solves a written model through the Python package, on one thread, and rescores the answer.

`python -m bench.everyday.ours CASE SEED` writes and solves one case, and prints the seconds of each.
"""

import math
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench import peak
from bench.everyday.cases import CASES, Case
from bench.everyday.problem import Score
from bench.everyday.writers import Written
from bench.suite import BenchError

SECONDS = 2
GRID_SECONDS = 0.5
READS = 200
SWEEPS = 1000

Options = dict[str, float | str]


def _solve(case: Case, written: Written, seed: int, options: Options) -> Score:
    solve = (
        import_module("boltzkit").solve if case.is_qubo else type(written.model).solve
    )
    found = solve(written.model, threads=1, seed=seed, progress=False, **options)
    score = written.score(found.as_dict())
    if case.is_qubo:
        agrees = math.isclose(
            written.model.energy(found.as_dict()),
            found.objective,
            abs_tol=1e-9 * (1 + abs(written.model.offset)),
        )
    else:
        agrees = not found.feasible or (
            not score.broken and math.isclose(found.objective, score.value)
        )
    if not agrees:
        raise BenchError(f"{case.name}: reported {found.objective}, but scored {score}")
    return score


def _median(case: Case, written: Written, seeds: range, options: Options) -> Score:
    return written.problem.median(_solve(case, written, s, options) for s in seeds)


def default(case: Case, written: Written, seeds: range) -> Score:
    return _median(case, written, seeds, {"time": SECONDS})


def _grid(case: Case, written: Written) -> Iterable[Options]:
    cost, penalty = written.problem.typical_cost(), written.problem.penalty
    for hot in cost / 16, cost / 4, cost, 4 * cost, 16 * cost:
        yield {"hot": hot, "cold": hot / 5}
    yield {"hot": max(cost, penalty * case.penalty_factor), "cold": cost / 20}
    yield {"reads": 1}
    if case.is_qubo:
        yield {"method": "anneal"}
        yield {"method": "anneal", "reads": 1}


def hand_set(case: Case, written: Written, seeds: range) -> tuple[Score, Options]:
    """The options are chosen on a seed of their own, so that the choice gains nothing from luck."""
    budget: Options = {"time": GRID_SECONDS}
    best = min(
        _grid(case, written),
        key=lambda each: written.problem.rank(_solve(case, written, 0, each | budget)),
    )
    return _median(case, written, seeds, best | budget), best


def reads(written: Written, seed: int, drop_in: bool) -> list[Score]:
    """Independent short anneals, from `boltzkit.solve` or the dimod drop-in."""
    states: Any
    if drop_in:
        sampler = import_module("boltzkit.dimod").SimulatedAnnealingSampler()
        states = sampler.sample(
            written.model, num_reads=READS, num_sweeps=SWEEPS, seed=seed, threads=1
        ).samples()
    else:
        found = import_module("boltzkit").solve(
            written.model, reads=READS, sweeps=SWEEPS, seed=seed, threads=1
        )
        states = found.reads.states[:, np.argsort(found.network.labels)]
    return [written.score(state) for state in states]


def whole_call(
    case: Case, seed: int, package: Path, scratch: Path
) -> tuple[float, float, int]:
    """The seconds to write and to solve a case in a fresh process, and that process's peak bytes."""
    note = scratch / "peak"
    command = [sys.executable, "-m", __name__, case.name, str(seed)]
    path = os.pathsep.join(map(str, (Path(__file__).parents[2], package)))
    done = subprocess.run(
        peak.launcher(note) + command,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        raise BenchError(done.stderr)
    writing, solving = map(float, done.stdout.split())
    return writing, solving, peak.read(note)[0]


def _time_one(case: Case, seed: int) -> None:
    start = time.perf_counter()
    written = case.write()
    ready = time.perf_counter()
    _solve(case, written, seed, {"time": SECONDS})
    print(ready - start, time.perf_counter() - ready)


if __name__ == "__main__":
    _time_one(CASES[sys.argv[1]], int(sys.argv[2]))
