"""dwave-samplers' annealing and tabu search, tuned for each QUBO.

Work is counted in sweeps or updates and fitted to processor time, so that load does not cheat them.
"""

import math
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from bench.everyday.cache import Answer
from bench.everyday.problem import Problem, Score
from bench.everyday.writers import Written

# Tabu search holds a dense matrix.
MOST_TABU_VARIABLES = 2500
# Shares of the budget, and extra to it: one trial of temperatures, and each method's qualifying run.
TRIAL = 1 / 150
QUALIFIER = 1 / 40
RUNGS = 10

# Takes an amount of work, and returns a dimod SampleSet.
Method = Callable[[int], Any]


class _Run(NamedTuple):
    energy: float  # The least of all reads.
    mean_energy: float
    seconds: float


class _Choice(NamedTuple):
    energy: float
    name: str
    method: Method
    rate: float  # Sweeps a second.


class _Peer:
    """Runs the samplers on one QUBO, and remembers the best answer of all."""

    def __init__(self, written: Written, seed: int, record: Score | None) -> None:
        self._written, self._record = written, record
        self._bqm = written.model.change_vartype("SPIN", inplace=False)
        self._samplers = import_module("dwave.samplers")
        self._seeds = np.random.default_rng(seed)
        self._setup_seconds: dict[str, float] = {}
        self.size: int = self._bqm.num_variables
        self.best = Answer(Score(0, broken=sys.maxsize), "none")

    def anneal(self, hot: float, cold: float, reads: int, sweeps: int) -> Any:
        """The sweeps are shared among the reads."""
        return self._samplers.SimulatedAnnealingSampler().sample(
            self._bqm,
            beta_range=(1 / hot, 1 / cold),
            num_reads=min(reads, sweeps),
            num_sweeps=max(2, sweeps // reads),
            seed=int(self._seeds.integers(2**31)),
        )

    def tabu(self, sweeps: int) -> Any:
        """Restarts are as long as the sampler makes them by default."""
        size = self.size
        restart = min(sweeps, max(2500 if size <= 500 else 6250, 500_000 // size))
        return self._samplers.TabuSampler().sample(
            self._bqm,
            timeout=None,
            num_restarts=sweeps // restart - 1,
            coefficient_z_first=restart,
            coefficient_z_restart=restart,
            lower_bound_z=0,
            seed=int(self._seeds.integers(2**31)),
        )

    def hottest(self) -> float:
        """The largest root-mean-square cost of a flip, above which all is random."""
        fields, (rows, columns, couplings), _ = self._bqm.to_numpy_vectors()
        squares = fields**2
        for ends in rows, columns:
            squares += np.bincount(ends, couplings**2, len(fields))
        return 2 * math.sqrt(squares.max())

    @property
    def finished(self) -> bool:
        rank = self._written.problem.rank
        return self._record is not None and rank(self.best.score) <= rank(self._record)

    def run(self, name: str, method: Method, sweeps: int) -> _Run:
        """The first run of each name should be the least, as it measures the set-up."""
        start = time.process_time()
        samples = method(sweeps)
        seconds = time.process_time() - start
        setup = self._setup_seconds.setdefault(name, seconds)
        # The set-up's time varies. A remainder near zero would imply a huge rate, and the next run would take hours.
        seconds = max(seconds - setup, setup / 4, 1e-5)
        states = samples.record.sample[:, np.argsort(list(samples.variables))]
        rank = self._written.problem.rank
        score = min(map(self._written.score, states), key=rank)
        if rank(score) < rank(self.best.score):
            self.best = Answer(score, name)
        energies = samples.record.energy
        return _Run(float(energies.min()), float(energies.mean()), seconds)

    def rate(self, name: str, method: Method, seconds: float) -> float:
        """Sweeps a second, from a run of at least about `seconds`."""
        self.run(name, method, 1)
        sweeps, enough = 16, max(seconds, self._setup_seconds[name] / 2)
        while (spent := self.run(name, method, sweeps).seconds) < enough:
            sweeps *= 4
        return sweeps / spent


def _temperatures(peer: _Peer, coldest: float, seconds: float) -> tuple[float, float]:
    """Scans the first temperature, then the last, then both finely, in trials of `seconds`.

    A local search would miss the models that do well only from a cold start.
    """
    hottest = max(peer.hottest(), 4 * coldest)
    widest = partial(peer.anneal, hottest, coldest, 1)
    sweeps = max(16, int(seconds * peer.rate("annealing", widest, seconds / 8)))
    reads = max(1, min(8, sweeps // 500))

    @cache
    def mean_energy(hot: float, cold: float) -> float:
        if peer.finished or hot <= cold:
            return math.inf
        method = partial(peer.anneal, hot, cold, reads)
        return peer.run("annealing", method, sweeps).mean_energy

    ladder = np.geomspace(coldest, hottest, RUNGS).tolist()
    hot = min(ladder[1:], key=lambda each: mean_energy(each, coldest))
    cold = min(ladder[: RUNGS // 2], key=lambda each: mean_energy(hot, each))
    half_step = math.sqrt(ladder[1] / ladder[0])
    factors = 1, half_step, 1 / half_step
    hot *= min(factors, key=lambda each: mean_energy(hot * each, cold))
    cold *= min(factors, key=lambda each: mean_energy(hot, cold * each))
    return hot, cold


def _qualify(peer: _Peer, problem: Problem, seconds: float) -> _Choice | None:
    """Long anneals, short anneals and tabu search each run briefly, unless the record is met."""
    ends = _temperatures(peer, problem.typical_cost() / 50, seconds * TRIAL)
    anneal = partial(peer.anneal, *ends)
    # Each has a name, the method as it qualifies, and the method as it runs at length.
    entrants: list[tuple[str, Method, Method]] = [
        ("annealing", partial(anneal, 1), partial(anneal, 3)),
        ("annealing", partial(anneal, 16), partial(anneal, 128)),
    ]
    if peer.size <= MOST_TABU_VARIABLES:
        entrants.append(("tabu", peer.tabu, peer.tabu))
    choices = []
    for name, brief, full in entrants:
        if peer.finished:
            return None
        rate = peer.rate(name, brief, seconds * QUALIFIER / 16)
        sweeps = max(1, int(rate * seconds * QUALIFIER))
        run = peer.run(name, brief, sweeps)
        choices.append(_Choice(run.energy, name, full, sweeps / run.seconds))
    return min(choices, key=lambda choice: choice.energy)


def tuned(
    qubos: Iterable[Written], seconds: float, seed: int, record: Score | None
) -> Answer:
    """Gives `seconds` to the best method, on the first of the QUBOs that tuning makes feasible."""
    qualified = []
    for written in qubos:
        peer = _Peer(written, seed, record)
        qualified.append((peer, _qualify(peer, written.problem, seconds)))
        if not peer.best.score.broken:
            break
    peer, choice = min(qualified, key=lambda each: each[0].best.score.broken)

    spent = 0.0
    # Sweeps get cheaper as a run lengthens, so a second run may be needed to use the time.
    while choice and not peer.finished and spent < 0.9 * seconds:
        sweeps = max(1, int(choice.rate * (seconds - spent)))
        run = peer.run(choice.name, choice.method, sweeps)
        choice = choice._replace(rate=sweeps / run.seconds)
        spent += run.seconds
    return peer.best._replace(seconds=spent)
