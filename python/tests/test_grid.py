"""Every shared option on every kind of model. A new kind joins with one line of KINDS."""

import pickle
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
import pytest

import boltzkit
from models import EXAMPLES

RANDOM = np.random.default_rng(1)
RIPPLES = "sum(i=0..5, x[i]^2 - 10*cos(7*x[i]))"


def ripples(x):
    return float(np.sum(x * x - 10 * np.cos(7 * x)))


def swap(queens, random):
    i, j = random.randrange(20), random.randrange(20)
    queens[i], queens[j] = queens[j], queens[i]


def attacks(queens):
    return sum(abs(queens[i] - queens[j]) == i - j for i in range(20) for j in range(i))


def trip(route):
    return 3 + np.abs(np.diff(np.sin(route))).sum() + 0.1 * len(route) ** 2


def rough(indices):
    return 3 + np.abs(np.diff(np.sin(indices * np.arange(len(indices))))).sum()


def rough_and_ripples(members, x):
    return rough(members) + ripples(x)


def minimize(function, **options):
    return boltzkit.minimize(function, [(-4, 6)] * 6, **options)


def market_split():
    """Branch and bound makes no headway on this, so it is annealed."""
    model, random = boltzkit.Model(), np.random.default_rng(2)
    x = [model.binary(item) for item in range(30)]
    misses = [model.real(("miss", row), 0) for row in range(5)]
    for miss, sizes in zip(misses, random.integers(1, 100, (5, 30)), strict=True):
        excess = sizes @ x - 750.5
        model.subject_to(excess <= miss).subject_to(-excess <= miss)
    return model.minimize(sum(misses) + 100)


def teams():
    """Soft rules that cannot all hold, beside a maximum."""
    model = boltzkit.Model()
    x = [model.binary(person) for person in range(40)]
    skills = np.random.default_rng(3).integers(0, 23, (12, 40))
    for skill in skills[:8]:
        model.subject_to(skill @ x == 200.5, weight=2)
    return model.minimize(model.max(skill @ x for skill in skills[8:]))


def clauses():
    random = np.random.default_rng(4)
    literals = random.integers(1, 90, (900, 3)) * random.choice((-1, 1), (900, 3))
    return boltzkit.Polynomial.from_clauses(literals)


def learned_levels():
    words = np.random.default_rng(5).choice(["red", "green", "blue"], (40, 30))
    reading = {"header": False}
    return boltzkit.train(words, reading=reading, epochs=5, seed=1).network


def learned_scales():
    ratings = np.random.default_rng(6).integers(1, 6, (40, 60))
    return boltzkit.train(ratings, epochs=5, seed=1).network


KINDS = {
    "network": partial(
        boltzkit.solve, boltzkit.Network.qubo(RANDOM.normal(size=(60, 60)))
    ),
    "constrained": boltzkit.Model.read(EXAMPLES / "roster.lp").solve,
    "polynomial": partial(
        boltzkit.solve,
        {(i % 90, i * i % 89, i**3 % 83): i % 7 - 3 for i in range(400)},
    ),
    "clauses": partial(boltzkit.solve, clauses()),
    "rules": teams().solve,
    "levels": partial(boltzkit.solve, learned_levels()),
    "ordered": partial(boltzkit.solve, learned_scales()),
    "mixed": market_split().solve,
    "tour": partial(boltzkit.tour, RANDOM.random((60, 2))),
    "vehicles": partial(
        boltzkit.route,
        np.random.default_rng(2).random((60, 2)),
        demands=range(60),
        capacity=200,
    ),
    "assignment": partial(boltzkit.assign, *RANDOM.integers(0, 9, (2, 16, 16))),
    "formula": partial(minimize, RIPPLES),
    "subject to": partial(minimize, RIPPLES, constraints="x[0]^2 + x[1] >= 3"),
    "fit": partial(
        boltzkit.minimize,
        "sum(abs(a*sin(b*t) - y))",
        {"a": (0, 5), "b": (0, 50)},
        data={"t": range(40), "y": np.cos(np.arange(40) ** 2)},
    ),
    "function": partial(minimize, ripples),
    "space": partial(boltzkit.minimize, attacks, boltzkit.Permutation(20)),
    "subset": partial(boltzkit.minimize, rough, boltzkit.Subset(60, 15)),
    "choices": partial(boltzkit.minimize, rough, boltzkit.Choices([5] * 30)),
    "tuple": partial(
        boltzkit.minimize, rough_and_ripples, (boltzkit.Subset(40, 8), [(-4, 6)] * 3)
    ),
    "routes": partial(boltzkit.minimize, trip, boltzkit.Routes(20)),
    "problem": partial(boltzkit.anneal, list(range(20)), swap, attacks, sweep=20),
}


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        yield pool


def objectives(answers):
    if isinstance(answers, boltzkit.Answers):
        return answers.objectives.tolist()
    return [answer[0] for answer in answers]


@pytest.mark.parametrize("kind", KINDS)
def test_the_shared_options(kind, processes, tmp_path):
    search = partial(KINDS[kind], seed=1)
    first = search(sweeps=20)
    assert (getattr(first, "outcome", first.status), first.stop) == (
        "feasible",
        "sweeps",
    )
    assert first.trace and first.updates > 0
    copy = pickle.loads(pickle.dumps(first))
    copy.save_report(tmp_path / "page.html")
    assert "temperature" in copy.figures() and copy.objective == first.objective

    reads = search(sweeps=20, reads=3)
    assert len(objectives(reads.reads)) == 3
    assert min(objectives(reads.reads)) == reads.objective
    assert search(sweeps=0, start=first).objective == first.objective
    assert search(sweeps=2, start=first).objective <= first.objective

    easy = first.objective + 0.2 * abs(first.objective) + 5
    reached = search(target=easy)
    assert reached.stop == "target" and reached.objective <= easy
    assert search(stall=3).stop == "stalled"
    assert search(time=0.05, sweeps=10**12).stop == "time"

    with ThreadPoolExecutor(2) as threads:
        here = search(sweeps=20, reads=5, executor=threads, tasks=3)
    away = search(sweeps=20, reads=5, executor=processes, tasks=3)
    assert len(objectives(away.reads)) == 5
    assert objectives(away.reads) == objectives(here.reads)
    assert away.objective == min(objectives(away.reads))
    assert "reads" in away.figures()
    assert search(time=0.1, executor=processes).updates > 0


@pytest.mark.parametrize(
    "kind", ["network", "constrained", "polynomial", "clauses", "rules", "mixed"]
)
@pytest.mark.parametrize("spread", [False, True])
def test_top_and_clamp(kind, spread, processes):
    search = partial(
        KINDS[kind], seed=1, sweeps=200, executor=processes if spread else None
    )
    label, value = next(iter(search().as_dict().items()))
    held = search(top=4, clamp={label: 1 - value})
    states = (
        [answer[2] for answer in held.top]
        if kind in ("constrained", "rules", "mixed")
        else held.top.states
    )
    assert len({tuple(state) for state in states}) == 4
    assert all(state[0] == 1 - value for state in states)
    assert objectives(held.top) == sorted(objectives(held.top))
    assert objectives(held.top)[0] == held.objective


def test_the_top_of_a_small_constrained_model_is_exact():
    model = boltzkit.Model()
    x, y = model.integer("x", 0, 5), model.integer("y", 0, 5)
    plan = model.maximize(7 * x + 5 * y).subject_to(3 * x + 2 * y <= 12).solve(top=4)
    points = [(x, y) for x in range(6) for y in range(6) if 3 * x + 2 * y <= 12]
    best = sorted((7 * x + 5 * y for x, y in points), reverse=True)[:4]
    assert (objectives(plan.top), plan.status) == (best, "optimal")


def test_each_status():
    model = boltzkit.Model()
    xs = [model.binary(i) for i in range(40)]
    assert model.subject_to(2 * sum(xs) == 7).solve(sweeps=20).status == "unknown"
    small = boltzkit.Model()
    plan = small.subject_to(small.binary("x") >= 2).solve()
    assert (plan.status, plan.stop) == ("infeasible", "proved")
    assert plan.message == "the model is proved infeasible"
    whole = partial(boltzkit.minimize, "x", {"x": (0, 5)}, integrality=True)
    assert (whole().outcome, whole().status) == ("optimal", 0)
    assert whole(constraints="x >= 9").outcome == "infeasible"


def test_evaluations_are_shared_among_reads_and_tasks():
    calls = []

    def counted(x):
        calls.append(x)
        return ripples(x)

    with ThreadPoolExecutor(2) as threads:
        for options in (
            {"reads": 3},
            {"executor": threads},
            {"reads": 7, "executor": threads},
        ):
            calls.clear()
            assert (
                minimize(counted, evaluations=500, **options).nfev == len(calls) <= 500
            )


def test_x0_is_another_name_for_start():
    point = [1.0] * 6
    assert minimize(ripples, x0=point, sweeps=0).x.tolist() == point
    with pytest.raises(TypeError, match="not both"):
        minimize(ripples, x0=point, start=point)
