"""Spin glasses with chains or idle spins. A spin s is written 2x - 1."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, pairwise

import numpy as np

from bench.everyday.problem import Problem, Product, Row, Score, Terms
from bench.model import Indices

COUPLED = 18
IDLE_FIELD = 1e-9


def _binary(couplings: Iterable[Product]) -> tuple[Terms, list[Product], float]:
    costs: Terms = defaultdict(float)
    products, constant = [], 0.0
    for i, j, coupling in couplings:
        costs[i] -= 2 * coupling
        costs[j] -= 2 * coupling
        products.append((i, j, 4 * coupling))
        constant += coupling
    return dict(costs), products, constant


def chains(spins: int) -> Problem:
    """A complete +-1 glass, embedded as on a Chimera graph: a qubit has four outside links."""
    couplings = np.triu(np.random.default_rng(spins).choice([-1, 1], (spins, spins)), 1)
    qubits = np.arange(spins * spins // 4).reshape(spins, -1)

    def score(x: Indices) -> Score:
        majority = np.where(x[qubits].mean(axis=1) >= 0.5, 1, -1)
        broken = int(np.ptp(x[qubits], axis=1).sum())
        return Score(int(majority @ couplings @ majority), broken)

    costs, products, constant = _binary(
        (int(qubits[i, j // 4]), int(qubits[j, i // 4]), int(couplings[i, j]))
        for i, j in combinations(range(spins), 2)
    )
    links = (link for chain in qubits.tolist() for link in pairwise(chain))
    return Problem(
        qubits.size,
        score,
        costs=costs,
        products=products,
        constant=constant,
        rows=[Row({a: 1, b: -1}, 0, 0) for a, b in links],
        # A broken link costs twice the chain strength, here Ocean's usual sqrt(2 * degree).
        penalty=2 * round((2 * spins) ** 0.5),
    )


def idle_majority(idle: int) -> Problem:
    """A few coupled spins beside many with a tiny field. The value leaves the idle ones out."""
    rng = np.random.default_rng(idle)
    couplings = np.triu(rng.integers(-100, 101, (COUPLED, COUPLED)), 1)

    def score(x: Indices) -> Score:
        spins = 2 * x[:COUPLED] - 1
        return Score(int(spins @ couplings @ spins))

    def ground_state() -> Indices:
        states = np.arange(2**COUPLED)[:, None] >> np.arange(COUPLED) & 1
        spins = 2.0 * states - 1
        best = states[(spins @ couplings * spins).sum(axis=1).argmin()]
        return np.concatenate([best, np.zeros(idle, dtype=np.int64)])

    costs, products, constant = _binary(
        (i, j, int(couplings[i, j])) for i, j in combinations(range(COUPLED), 2)
    )
    return Problem(
        COUPLED + idle,
        score,
        costs=costs | dict.fromkeys(range(COUPLED, COUPLED + idle), 2 * IDLE_FIELD),
        products=products,
        constant=constant,
        specialist=ground_state,
    )
