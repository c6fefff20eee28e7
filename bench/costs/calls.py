"""What a call of a user's cost takes beyond the cost itself, in processor time."""

import signal
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from random import Random
from statistics import median
from typing import Any

import numpy as np

from bench.package import COLUMNS, install
from bench.suite import BenchError, Suite, heading, row, verdict

ITEMS = 100
NATIVE_CALLS, PLAIN_CALLS = 2_000_000, 50_000


def round_trip(order: Any, distances: Any) -> Any:
    total, last = 0.0, order[-1]
    for city in order:
        total += distances[last][city]
        last = city
    return total


def _seconds(call: Callable[[], object]) -> float:
    began = time.process_time()
    call()
    return time.process_time() - began


def _makespan(order: Any, times: Any, free_at: Any) -> Any:
    for machine in range(len(free_at)):
        free_at[machine] = 0
    for job in order:
        ready = 0
        for machine in range(len(free_at)):
            ready = max(ready, free_at[machine]) + times[job][machine]
            free_at[machine] = ready
    return ready


def _simanneal(cost: Any, args: tuple[Any, ...], moves: int, seed: int) -> float:
    """The seconds of a move, with lists for the arrays and its quickest way to copy a state."""
    lists = [array.tolist() for array in args]
    random = Random(seed)

    def move(self: Any) -> None:
        i, j = random.randrange(ITEMS), random.randrange(ITEMS)
        self.state[i], self.state[j] = self.state[j], self.state[i]

    fields = {"copy_strategy": "slice", "steps": moves, "updates": 0, "Tmax": 0.3}
    fields |= {"Tmin": 0.003, "move": move}
    fields["energy"] = lambda self: cost(self.state, *lists)
    handler = signal.getsignal(signal.SIGINT)
    kind = type("Tour", (import_module("simanneal").Annealer,), fields)
    seconds = _seconds(kind(list(range(ITEMS))).anneal)
    # It takes Ctrl-C for itself.
    signal.signal(signal.SIGINT, handler)
    return seconds / moves


def run(suite: Suite) -> None:
    install(suite)
    boltzkit, numba = import_module("boltzkit"), import_module("numba")
    points = np.random.default_rng(0).random((ITEMS, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=-1)
    length = numba.njit(round_trip, boundscheck=True)

    def search(cost: Any, args: Any, calls: int, seed: int) -> float:
        space, began = boltzkit.Permutation(ITEMS), time.process_time()
        options = {"evaluations": calls, "reads": 1, "seed": seed, "threads": 1}
        if boltzkit.minimize(cost, space, args, **options).nfev != calls:
            raise BenchError("a search did not make the calls that it was allowed")
        return (time.process_time() - began) / calls

    def recording(order: Any, values: Any, count: Any, distances: Any) -> Any:
        values[count[0]] = length(order, distances)
        count[0] += 1
        return values[count[0] - 1]

    def replaying(_: Any, values: Any, count: Any) -> Any:
        count[0] += 1
        return values[count[0] - 1]

    # Replaying the values leaves the same search, with a cost that takes next to nothing.
    record, replay = numba.njit(recording), numba.njit(replaying)
    shop = np.random.default_rng(0).integers(1, 100, (ITEMS, 20)), np.zeros(20, int)
    makespan, runs = numba.njit(_makespan), []
    for seed in [0, *suite.seeds]:
        calls, values = NATIVE_CALLS if seed else 100, np.zeros(NATIVE_CALLS)
        search(record, (values, np.zeros(1, int), distances), calls, seed)
        values.flags.writeable = False
        own = search(replay, (values, np.zeros(1, int)), calls, seed)
        whole = search(length, distances, calls, seed)
        seen: list[float] = []
        plain = partial(search, calls=PLAIN_CALLS, seed=seed)
        plain(lambda x, seen: seen.append(length(x, distances)) or seen[-1], (seen,))
        python = plain(lambda _, values: next(values), (iter(seen),))
        trip = whole, _simanneal(round_trip, (distances,), PLAIN_CALLS, seed)
        ours = search(makespan, shop, calls // 10, seed)
        runs.append((own, python, *trip, ours, _simanneal(_makespan, shop, 1000, seed)))
    # The first run only compiles.
    own, python, *moves = map(median, zip(*runs[1:], strict=True))
    heading(f"Calls of a cost of {ITEMS} items, one thread", *COLUMNS)
    cells = f"{own * 1e9:.0f} ns", "", "under 60 ns", verdict(own < 60e-9)
    row("own time a call, Numba", *cells)
    for name, (ours, theirs) in {
        "round trip": moves[:2],
        "flow shop": moves[2:],
    }.items():
        row(
            f"moves a second, Numba, {name}",
            *(f"{1 / ours:,.0f}", f"{1 / theirs:,.0f} (simanneal)"),
            *(f"50×: {theirs / ours:.0f}×", verdict(theirs >= 50 * ours)),
        )
    row(
        "own time a call, plain Python",
        f"{python * 1e6:.2f} µs",
        "",
        "under 1.5 µs",
        verdict(python < 1.5e-6),
    )
