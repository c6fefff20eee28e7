"""`minimize` with data, with noise and with workers."""

import multiprocessing
import os
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import NonlinearConstraint

import boltzkit
from boltzkit import minimize

LINE, BOUNDS = "sum((a*t + b - y)^2)", {"a": (-9, 9), "b": (-9, 9)}
T, Y = [0.0, 1, 2, 3, 4], [1.1, 2.9, 5.2, 6.8, 9.1]
FRAME = pd.DataFrame({"name": list("vwxyz"), "t": T, "y": Y})
SQUARE = [(-5, 5)] * 2


def test_every_form_of_table_gives_the_least_squares_line(tmp_path):
    FRAME.to_csv(tmp_path / "line.csv")
    gaps = pd.DataFrame({"t": [*T, 5], "y": pd.array([*Y, None], dtype="Float64")})
    for text, data in [
        (LINE, {"t": T, "y": np.array(Y)}),
        (LINE, {"t": range(6), "y": [*Y, None]}),
        (LINE, {"t": range(6), "y": np.ma.masked_equal([*Y, 99], 99)}),
        (LINE, FRAME),
        (LINE, gaps),
        (LINE, FRAME.to_records()),
        (LINE, tmp_path / "line.csv"),
        ("sum(i=1..5, (a*t[i] + b - y[i])^2)", str(tmp_path / "line.csv")),
        ("sum((a*column1 + b - column2)^2)", np.column_stack([T, Y])),
    ]:
        found = minimize(text, BOUNDS, data=data, evaluations=300, seed=1)
        assert found.x == pytest.approx(np.polyfit(T, Y, 1), abs=1e-7)
        assert found.noise is None


def test_a_fit_is_drawn_after_it_has_been_in_other_processes():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        found = minimize(LINE, BOUNDS, data=FRAME, evaluations=800, executor=executor)
    assert found.x == pytest.approx(np.polyfit(T, Y, 1), abs=1e-7)
    assert "The fit and the data" in pickle.loads(pickle.dumps(found))._repr_html_()


@pytest.mark.parametrize(
    ("function", "data", "message"),
    [
        ("sum(a*name)", FRAME, "`name` cannot be used: it does not hold only numbers"),
        (LINE, {"t": T, "y": [1, 2, np.inf, 4, 5]}, "row 3 is infinite"),
        (LINE, {"t": pd.date_range("2020", periods=5), "y": Y}, "convert it"),
        (LINE, {"t": T, "y": [Y]}, "one list of numbers"),
        (LINE, {"t": T, "y": Y[1:]}, "has 4 items"),
        (LINE, {"t": [], "y": []}, "no rows"),
        (LINE, Y, "must be a dict"),
        (sum, FRAME, "`args`"),
    ],
)
def test_bad_data_is_refused_with_its_cause(function, data, message):
    with pytest.raises((ValueError, TypeError), match=message):
        minimize(function, BOUNDS, data=data)


def bowl(x, centre=1.3):
    return float(((x - centre) ** 2).sum()) + 2


def test_noise_is_reported():
    random = np.random.default_rng(1)
    found = minimize(
        lambda x: bowl(x) + random.normal(0, 0.1), SQUARE, evaluations=2000, seed=1
    )
    assert found.noise["repeats"] > 10 and 0.03 < found.noise["deviation"] < 0.3
    assert "noisy" in found.message and "fresh values" in repr(found)
    assert bowl(found.x) < 2.02


def process_number(x):
    return os.getpid()


def test_every_kind_of_workers_takes_the_same_course():
    def run(workers):
        found = minimize(bowl, SQUARE, (0.7,), workers=workers, evaluations=200, seed=1)
        assert found.x == pytest.approx([0.7, 0.7], abs=1e-5)
        return found.x.tolist(), found.nfev

    with ThreadPoolExecutor(3) as threads, multiprocessing.Pool(3) as pool:
        assert run(3) == run(threads) == run(threads.map) == run(pool) == run(pool.map)
        assert threads.submit(abs, -1).result() == pool.apply(abs, (-1,)) == 1
    run(map), run(-1), run(lambda function, points: [function(x) for x in points])
    assert minimize(process_number, SQUARE, workers=2, evaluations=1).fun != os.getpid()
    assert not multiprocessing.active_children()


def test_workers_are_called_at_the_same_time_under_constraints_too():
    meeting, met = threading.Barrier(4), []

    def function(x):
        if not met:
            try:
                met.append(meeting.wait(0.05))
            except threading.BrokenBarrierError:
                meeting.reset()
        return bowl(x)

    below = NonlinearConstraint(np.sum, -np.inf, 2)
    with ThreadPoolExecutor(4) as threads:
        found = minimize(
            function,
            SQUARE,
            constraints=below,
            workers=threads,
            evaluations=2000,
            seed=1,
        )
    assert met and found.x == pytest.approx([1, 1], abs=1e-5)


def test_workers_do_not_share_their_noise():
    found = minimize(lambda x: np.random.random(), SQUARE, workers=4, evaluations=200)
    assert found.noise["deviation"] > 0


def fails_near_the_minimum(x):
    return bowl(x) if bowl(x) > 2.001 else 1 / 0


def test_a_workers_exception_comes_out_and_the_best_is_kept():
    with pytest.raises(ZeroDivisionError):
        minimize(fails_near_the_minimum, SQUARE, workers=2, seed=1)
    best = boltzkit.best_so_far()
    assert best.fun == bowl(best.x) and not multiprocessing.active_children()


def test_a_worker_that_dies_is_reported():
    with pytest.raises(RuntimeError, match="process ended"):
        minimize(lambda x: os._exit(1), SQUARE, workers=2)
    assert not multiprocessing.active_children()


def test_without_fork_a_function_is_pickled_or_else_runs_on_threads(monkeypatch):
    monkeypatch.setattr(multiprocessing, "get_start_method", lambda **_: "spawn")
    found = minimize(np.linalg.norm, SQUARE, workers=2, evaluations=100, seed=1)
    assert found.fun < 0.1
    found = minimize(lambda x: os.getpid(), SQUARE, workers=2, evaluations=9)
    assert found.fun == os.getpid()


def test_wrong_workers_are_refused_and_idle_ones_warn():
    for workers, message in [
        (0, "1 or more"),
        ("all", "whole number"),
        (lambda *_: [], "as `map`"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            minimize(bowl, SQUARE, workers=workers)
    with (
        ThreadPoolExecutor(1) as threads,
        pytest.raises(ValueError, match="one of them"),
    ):
        minimize(bowl, SQUARE, workers=2, executor=threads)
    with pytest.warns(UserWarning, match="formula"):
        minimize("x[0]", SQUARE, workers=2, evaluations=9)
    with pytest.warns(UserWarning, match="`vectorized`"):
        minimize(bowl, SQUARE, workers=map, vectorized=True, evaluations=9)


def test_a_hundred_calls_descend_a_smooth_valley():
    scales = 10.0 ** np.arange(5)
    values = [
        minimize(
            lambda x: float(scales @ (x - 0.3) ** 2),
            [(-4, 5)] * 5,
            evaluations=100,
            seed=seed,
        ).fun
        for seed in range(9)
    ]
    assert np.median(values) < 1e-6


def test_a_row_of_averages_is_skipped_with_a_warning(tmp_path):
    (tmp_path / "y.csv").write_text("id,y\na,1\nb,2\nc,6\nAverage,3\n")
    with pytest.warns(UserWarning, match="sums up the rows above"):
        found = boltzkit.minimize(
            "(a - sum(y))^2", {"a": (0, 20)}, data=tmp_path / "y.csv", seed=1
        )
    assert found.x[0] == pytest.approx(9)
