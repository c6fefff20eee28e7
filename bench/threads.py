"""The work that each native search does in a second on two threads, beside that on one."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from bench import package
from bench.costs.calls import round_trip
from bench.mixed.models import portfolio
from bench.polynomials.instances import random_products
from bench.suite import Suite, heading, row, verdict
from bench.tuning import TUNED
from bench.width import inputs, objects
from bench.width.objects import boltzkit

TARGET = 1.8
# A system can take a tenth of a second to move a new thread to an idle core.
SECONDS = 1.0
# A call that takes the options of a run.
Run = Callable[..., Any]


class Case(NamedTuple):
    make: Callable[[Suite], Run]
    # A counted budget, where the default one takes less than a second or far more.
    counted: dict[str, int] | None = None
    takes_time: bool = True


def _solve(name: str, suite: Suite) -> Run:
    instance = suite.load(name)
    return partial(boltzkit.solve, boltzkit.Network.read(instance.path, "maxcut"))


def _anneal(name: str, suite: Suite) -> Run:
    """Plain annealing on the peers' schedule, with enough reads to fill two threads' lanes."""
    hot, cold = map(suite.load(name).model.temperature, TUNED[name])
    return partial(_solve(name, suite), method="anneal", reads=256, hot=hot, cold=cold)


def _model(program: Any, suite: Suite) -> Run:
    program.write(suite.scratch / "model.lp")
    solve: Run = boltzkit.Model.read(suite.scratch / "model.lp").solve
    return solve


def _cost(space: Any) -> Run:
    cost = import_module("numba").njit(round_trip)
    distances = inputs.cities(100).matrix().astype(np.float64)
    return partial(boltzkit.minimize, cost, space, args=(distances,))


def _sample(suite: Suite) -> Run:
    return partial(boltzkit.sample, objects.sparse_network(20_000), temperature=0.5)


CASES = {
    "G22": Case(partial(_anneal, "G22"), {"sweeps": 16_000}, False),
    "G55": Case(partial(_anneal, "G55"), {"sweeps": 20_000}, False),
    "K2000": Case(partial(_anneal, "K2000"), {"sweeps": 1200}, False),
    "network": Case(partial(_solve, "G55")),
    "constrained": Case(lambda suite: _model(inputs.cover(2000), suite)),
    "reals": Case(lambda suite: _model(portfolio(100, 10, 1), suite)),
    "clauses": Case(lambda _: partial(boltzkit.solve, objects.formula(10_000))),
    "products": Case(
        lambda _: partial(
            boltzkit.solve, random_products(1000, 4000, True), values="spin"
        )
    ),
    "tour": Case(lambda _: partial(boltzkit.tour, inputs.cities(2000).values)),
    "assign": Case(
        lambda _: partial(
            boltzkit.assign,
            inputs.facilities(80).flows,
            inputs.facilities(80).distances,
        )
    ),
    "routes": Case(lambda _: objects.routing(inputs.deliveries(80))),
    "formula": Case(
        lambda _: objects.rastrigin_formula(30), {"evaluations": 2_000_000}
    ),
    "fit": Case(lambda _: objects.fitting(inputs.decay(100_000))),
    "cost-order": Case(lambda _: _cost(boltzkit.Permutation(100))),
    "cost-routes": Case(lambda _: _cost(boltzkit.Routes(100))),
    "sample": Case(_sample),
    "scan": Case(
        lambda _: partial(boltzkit.scan, objects.sparse_network(300)),
        {"sweeps": 15_000},
    ),
}
NAMES = list(CASES)


def _answer(result: Any) -> object:
    if isinstance(result, boltzkit.Samples):
        return result.energies.tolist()
    if isinstance(result, boltzkit.Scan):
        return result.curve("log_z").value.tolist()
    return result.objective


def _compare(run: Run, seeds: range, **budget: float) -> tuple[float, float, bool]:
    """The seconds on one thread, the ratio of the rates, and whether the answers agree."""
    pairs = [
        [
            run(threads=threads, seed=seed, progress=False, **budget)
            for threads in (1, 2)
        ]
        for seed in seeds
    ]
    return (
        median(one.seconds for one, _ in pairs),
        median(
            two.updates / two.seconds / (one.updates / one.seconds)
            for one, two in pairs
        ),
        all(_answer(one) == _answer(two) for one, two in pairs),
    )


def run(suite: Suite) -> None:
    package.install(suite)
    warnings.simplefilter("ignore")
    heading(
        f"Updates a second on two threads, over those on one; the target is {TARGET:g}×",
        *("search", "counted budget", "seconds on one", "ratio", "same answer"),
        *(f"ratio with `time={SECONDS:g}`", "result"),
    )
    # One seed takes under two minutes.
    seeds = suite.seeds if suite.only else suite.seeds[:1]
    for name in suite.select(CASES):
        case = CASES[name]
        search, counted = case.make(suite), case.counted or {}
        seconds, ratio, is_same = _compare(search, seeds, **counted)
        timed = [_compare(search, seeds, time=SECONDS)[1]] if case.takes_time else []
        row(
            name,
            ", ".join(f"{count:,} {unit}" for unit, count in counted.items())
            or "default",
            f"{seconds:.1f}",
            f"{ratio:.2f}×",
            "yes" if is_same else "**no**",
            "".join(f"{each:.2f}×" for each in timed),
            verdict(is_same and min([ratio, *timed]) >= TARGET),
        )
