"""The peers behind one interface. Only their sampling is timed, never their set-up."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple, Protocol

import numpy as np

from bench.model import Model


class Betas(NamedTuple):
    """The ends of a geometric schedule, in the units of `Model.ising`."""

    hot: float
    cold: float


@dataclass(frozen=True)
class Read:
    objective: float  # Rescored here.
    seconds: float


class Peer(Protocol):
    name: str
    model: Model

    def sample(self, betas: Betas, sweeps: int, reads: int, seed: int) -> list[Read]:
        """Independent anneals from random states."""


# The peers are imported by name, so that type checks do not need them installed.
class Dwave:
    name = "dwave"

    def __init__(self, model: Model, criterion: str = "Metropolis") -> None:
        self.model = model
        self._criterion = criterion
        ising = model.ising()
        self._bqm = import_module("dimod").BinaryQuadraticModel.from_numpy_vectors(
            ising.fields, (ising.rows, ising.columns, ising.couplings), 0.0, "SPIN"
        )
        self._sampler = import_module("dwave.samplers").SimulatedAnnealingSampler()

    def sample(self, betas: Betas, sweeps: int, reads: int, seed: int) -> list[Read]:
        # The callback runs after each read. One extra read opens the first interval,
        # which leaves out the time that the sampler takes to index the model.
        marks: list[float] = []
        result = self._sampler.sample(
            self._bqm,
            beta_range=betas,
            num_sweeps=sweeps,
            num_reads=reads + 1,
            seed=seed,
            proposal_acceptance_criteria=self._criterion,
            interrupt_function=lambda: marks.append(time.perf_counter()),
        )
        spins = result.record.sample[1:, np.argsort(list(result.variables))]
        return [
            Read(self.model.score((state > 0).astype(np.int8)), float(seconds))
            for state, seconds in zip(spins, np.diff(marks), strict=True)
        ]


class OpenJij:
    """The native calls of `SASampler`, which itself rebuilds the graph every time."""

    def __init__(self, model: Model, sparse: bool) -> None:
        self.name = "OpenJij" if sparse else "OpenJij (dense)"
        self.model = model
        openjij = import_module("openjij")
        self._native = openjij.cxxjij
        ising = model.ising()
        pairs = zip(ising.rows.tolist(), ising.columns.tolist(), strict=True)
        bqm = openjij.BinaryQuadraticModel(
            dict(enumerate(ising.fields.tolist())),
            dict(zip(pairs, ising.couplings.tolist(), strict=True)),
            0.0,
            "SPIN",
            sparse=sparse,
        )
        self._order = np.argsort(list(bqm.variables))
        self._graph, _ = bqm.get_cxxjij_ising_graph()
        self._system = self._native.system.make_classical_ising(
            self._graph.gen_spin(0), self._graph
        )

    def sample(self, betas: Betas, sweeps: int, reads: int, seed: int) -> list[Read]:
        native = self._native
        schedule = native.utility.make_classical_schedule_list(*betas, 1, sweeps)
        results = []
        for stream in np.random.default_rng(seed).integers(1, 2**31, reads).tolist():
            self._system.reset_spins(self._graph.gen_spin(stream))
            start = time.perf_counter()
            native.algorithm.Algorithm_SingleSpinFlip_run(
                self._system, stream, schedule
            )
            seconds = time.perf_counter() - start
            spins = np.array(native.result.get_solution(self._system))[self._order]
            results.append(Read(self.model.score((spins > 0).astype(np.int8)), seconds))
        return results


def peers_for(model: Model) -> list[Peer]:
    """dwave-samplers first, then OpenJij with the storage that suits the model."""
    dense = len(model.entries) > model.size**2 / 8
    return [Dwave(model), OpenJij(model, sparse=not dense)]


def sweep_seconds(peer: Peer, betas: Betas) -> float:
    """The cost of a sweep, from a read long enough to hide the fixed costs."""
    sweeps = 16
    while (seconds := peer.sample(betas, sweeps, 1, 0)[0].seconds) < 0.02:
        sweeps *= 4
    return seconds / sweeps


def stream(
    peer: Peer, betas: Betas, sweeps: int, seed: int, seconds: float
) -> Iterator[Read]:
    """Reads until `seconds` are spent. The last may overrun, in the peer's favour."""
    seeds = np.random.default_rng([seed, sweeps])
    spent, count, batch = 0.0, 0, 1
    while True:
        for read in peer.sample(betas, sweeps, batch, int(seeds.integers(2**31))):
            yield read
            spent += read.seconds
            count += 1
            # Without the slack, a read sized to the budget would often be run twice.
            if spent + read.seconds / 2 >= seconds:
                return
        batch = min(8 * count, 1 + int((seconds - spent) * count / spent))
