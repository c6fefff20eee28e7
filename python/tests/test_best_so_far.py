"""After Ctrl-C, `best_so_far` is the result of that call or None, and never an earlier one."""

import numpy as np
import pytest
from sklearn.base import clone

import boltzkit
from boltzkit.sklearn import BernoulliRBM, BoltzmannMachine
from models import glass

ROWS = np.tile([[1.0, 1, 0, 0], [0, 0, 1, 1]], (5, 1))


def ctrl_c(*_, **__):
    raise KeyboardInterrupt


class SlowInput:
    """Ctrl-C comes while this is being converted."""

    __array__ = __iter__ = __len__ = ctrl_c


@pytest.fixture
def earlier():
    with pytest.raises(KeyboardInterrupt):
        boltzkit.solve(glass(500), time=30, progress=ctrl_c)
    assert boltzkit.best_so_far() is not None
    return boltzkit.best_so_far()


@pytest.mark.parametrize(
    "call",
    [
        BernoulliRBM().fit,
        BoltzmannMachine().fit,
        boltzkit.train,
        boltzkit.memorize,
        boltzkit.tour,
        lambda given: boltzkit.recall(glass(9), given),
        lambda given: boltzkit.score(glass(9), given),
        lambda given: boltzkit.solve(glass(9), start=given),
        lambda given: boltzkit.assign(given, given),
        lambda given: boltzkit.minimize(sum, given),
    ],
)
def test_ctrl_c_before_a_run_begins_leaves_none(earlier, call):
    with pytest.raises(KeyboardInterrupt):
        call(SlowInput())
    assert boltzkit.best_so_far() is None


def test_ctrl_c_between_epochs_leaves_the_machine_so_far(earlier, monkeypatch):
    machine = BernoulliRBM(3, random_state=0, verbose=1)
    one_epoch = clone(machine).set_params(n_iter=1).fit(ROWS)
    monkeypatch.setattr("boltzkit.sklearn.print", ctrl_c, raising=False)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            machine.fit(ROWS)
        assert boltzkit.best_so_far() is machine
    assert np.array_equal(machine.components_, one_epoch.components_)


def test_other_calls_and_mistakes_lose_nothing(earlier):
    boltzkit.train(ROWS)
    with pytest.raises(TypeError):
        boltzkit.train(ROWS, hiden=2)
    assert boltzkit.best_so_far() is earlier


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(match="clipped") as caught:
        BernoulliRBM(2, n_iter=1).fit(2 * ROWS)
    assert caught[0].filename == __file__
