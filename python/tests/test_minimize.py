"""`minimize` and `anneal` on the user's own functions."""

import numpy as np
import pytest
from scipy.optimize import Bounds, rosen

import boltzkit
from boltzkit import anneal, minimize


class OwnError(Exception):
    pass


def test_the_result_has_scipys_fields():
    seen = []

    def shifted(x, centre, height):
        seen.append(x)
        return ((x - centre) ** 2).sum() + height

    found = minimize(
        shifted, Bounds([-1, -1], [1, 0.25]), (0.5, 2), evaluations=3e3, seed=1
    )
    assert np.allclose(found.x, [0.5, 0.25]) and found["fun"] == pytest.approx(2.0625)
    assert found.success and found.status == 0 and found.nfev == len(seen) <= 3000
    assert set(dict(found)) >= {
        "x",
        "fun",
        "success",
        "status",
        "message",
        "nfev",
        "nit",
    }
    assert (np.min(seen, axis=0) >= -1).all() and (
        np.max(seen, axis=0) <= [1, 0.25]
    ).all()
    assert len({tuple(x) for x in seen}) > 100, "each call gets an array of its own"


@pytest.mark.parametrize("vectorized", [False, True])
def test_a_valley_is_followed_to_its_end(vectorized):
    shapes = set()
    found = minimize(
        lambda x: shapes.add(x.shape) or rosen(x),
        [(-5, 5)] * 4,
        vectorized=vectorized,
        seed=1,
    )
    assert np.allclose(found.x, 1, atol=1e-4)
    assert {shape[0] for shape in shapes} == {4} and (len(shapes) > 1) == vectorized


def test_integers_starts_and_seeds():
    def bowl(x):
        return np.array([((x - 1.4) ** 2).sum()])

    assert np.allclose(
        minimize(bowl, [(0, 3)] * 2, integrality=[True, False], seed=1).x, [1, 1.4]
    )
    first = minimize(bowl, [(0, 3)], x0=[1.5], maxfun=1)
    assert (
        first.x.tolist() == [1.5]
        and minimize(bowl, [(0, 3)], x0=first, maxfun=1).fun == first.fun
    )
    twice = [
        minimize(bowl, [(0, 3)], maxfun=5, rng=np.random.default_rng(1)).fun
        for _ in range(2)
    ]
    assert twice[0] == twice[1]


def test_a_formula_keeps_the_order_of_its_bounds():
    bounds = {"k": (0, 9), "y[1..2]": (-1e-3, 5)}
    text, heard = "(k - 2.2)^2 + (y[1] - 3)^2 + (y[2] - 4)^2", []
    for callback in (None, heard.append):
        found = minimize(
            text,
            bounds,
            integrality=[True, False],
            x0=[7, 0, 1],
            callback=callback,
            seed=1,
        )
        assert found.names == ["k", "y[1]", "y[2]"] and np.allclose(found.x, [2, 3, 4])
    assert heard[0].tolist() == [7, 0, 1]
    assert minimize("x[0] - x[1]", [(0, 1), (2, 3)], maximize=True).fun == -1


def _stop_iteration(intermediate_result):
    if intermediate_result.fun < 0.1:
        raise StopIteration


@pytest.mark.parametrize(
    "callback",
    [
        lambda x, f, context: f < 0.1,
        lambda x, f: f < 0.1,
        lambda x: abs(x[0]) < 0.1,
        _stop_iteration,
    ],
)
def test_a_callback_ends_the_run(callback):
    found = minimize(lambda x: abs(x[0]), [(-9, 5)], callback=callback, seed=1)
    assert found.fun < 0.1 and found.stop == "interrupted" and not found.success


def failing(function, call):
    """`function`, until its call of this number raises."""
    calls = []

    def wrapped(*arguments):
        calls.append(None)
        assert len(calls) <= call, "nothing is called after an exception"
        if len(calls) == call:
            raise OwnError
        return function(*arguments)

    return wrapped


def swap(order, random):
    i, j = random.randrange(len(order)), random.randrange(len(order))
    order[i], order[j] = order[j], order[i]


def disorder(order):
    return sum(abs(value - place) for place, value in enumerate(order))


def pick(order, random):
    return random.sample(range(len(order)), 2)


def change(order, pair):
    i, j = pair
    return abs(order[j] - i) + abs(order[i] - j) - abs(order[i] - i) - abs(order[j] - j)


def exchange(order, pair):
    i, j = pair
    order[i], order[j] = order[j], order[i]


REVERSED = list(range(9, -1, -1))


@pytest.mark.parametrize("call", [1, 2, 4000])
@pytest.mark.parametrize(
    "run",
    [
        lambda call: minimize(failing(rosen, call), [(0, 2)] * 9, seed=1),
        lambda call: minimize(
            failing(rosen, min(call, 50)), [(0, 2)] * 9, vectorized=True, seed=1
        ),
        lambda call: minimize(
            rosen, [(0, 2)] * 9, callback=failing(lambda *_: None, min(call, 5)), seed=1
        ),
        lambda call: anneal(REVERSED, failing(swap, call), disorder),
        lambda call: anneal(REVERSED, swap, failing(disorder, call)),
        lambda call: anneal(
            REVERSED, pick, disorder, delta=failing(change, call), apply=exchange
        ),
        lambda call: anneal(
            REVERSED,
            pick,
            disorder,
            delta=change,
            apply=failing(exchange, min(call, 300)),
        ),
    ],
)
def test_an_exception_comes_out_as_itself(run, call):
    with pytest.raises(OwnError) as raised:
        run(call)
    assert raised.traceback[-1].name == "wrapped"
    best = boltzkit.best_so_far()
    if isinstance(best, boltzkit.Annealed):
        assert best.cost == disorder(best.state)
    elif best is not None:
        assert best.fun == pytest.approx(rosen(best.x))


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: minimize(lambda x: None, [(0, 1)]), "one real number, not None"),
        (lambda: minimize(lambda x: x, [(0, 1)] * 2), "one real number"),
        (lambda: minimize(lambda x: np.nan, [(0, 1)]), "NaN"),
        (lambda: minimize(np.sum, [(0, 1)] * 2, vectorized=True), "axis 0"),
        (lambda: minimize(sum, [(0, None)]), "finite"),
        (lambda: minimize(sum, [(1, 0)]), "swap"),
        (lambda: minimize(sum, [(0, 1)], x0=[2]), "start"),
        (lambda: minimize(sum, [(0, 1)], maxitre=9), "`maxiter`"),
        (lambda: minimize(sum, [(0, 1)], maxfun=0), "1 or more"),
        (lambda: minimize(sum, [(0, 1)], integrality=[1, 1]), "integrality"),
        (lambda: minimize("x +* 1", {"x": (0, 1)}), "formula"),
        (lambda: minimize("1", {"a b": (0, 1)}), "bounds"),
        (lambda: anneal([1], swap, disorder, delta=change), "both"),
        (lambda: anneal([1], swap, disorder, threads=2), "threads"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(run, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run()


@pytest.mark.parametrize(
    "moves",
    [
        {"move": swap},
        {"move": lambda order, random: swap(order, random) or order},
        {"move": pick, "delta": change, "apply": exchange, "check_moves": True},
        {
            "move": swap,
            "draw": lambda random: random.sample(range(10), 10),
            "hot_rule": "range",
        },
    ],
)
def test_each_kind_of_move_sorts_a_list(moves):
    start = list(REVERSED)
    first, second = (
        anneal(start, cost=disorder, sweeps=40, reads=2, seed=1, **moves)
        for _ in range(2)
    )
    assert (first.cost, first.state) == (0, sorted(start)) and start == REVERSED
    assert all(cost == disorder(state) for cost, state in first.reads)
    assert [point["current"] for point in first.trace] == [
        point["current"] for point in second.trace
    ]


def test_a_nested_state_is_copied_deeply():
    found = anneal(
        {"rows": [REVERSED]},
        lambda s, r: swap(s["rows"][0], r),
        lambda s: disorder(s["rows"][0]),
        sweeps=2,
    )
    assert found.cost == disorder(found.state["rows"][0]) and REVERSED[0] == 9


def test_a_wrong_delta_is_named_and_the_cost_is_still_right():
    with pytest.warns(RuntimeWarning, match="delta"):
        found = anneal(
            REVERSED,
            pick,
            disorder,
            delta=lambda *_: -1,
            apply=exchange,
            sweeps=3,
            seed=1,
        )
    assert found.cost == disorder(found.state)
