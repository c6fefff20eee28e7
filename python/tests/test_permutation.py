"""Tours and assignments against trying every order."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

from boltzkit import assign, tour
from models import EXAMPLES, random_matrix

POINTS = np.random.default_rng(0).random((7, 2))
APART = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)
ORDERS = np.array(list(itertools.permutations(range(7))))
NAMES = list("abcdefg")


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ({"cities": POINTS}, range(7)),
        ({"cities": np.asfortranarray(POINTS), "labels": NAMES}, NAMES),
        ({"cities": dict(zip(NAMES, POINTS, strict=True))}, NAMES),
        ({"cities": pd.DataFrame(POINTS, NAMES)}, NAMES),
        ({"cities": pd.DataFrame(POINTS, columns=["x", "y"])}, range(7)),
        (
            {"cities": pd.DataFrame(POINTS, columns=["x", "y"]).assign(name=NAMES)},
            NAMES,
        ),
        ({"distances": APART.tolist()}, range(7)),
        ({"distances": pd.DataFrame(APART, NAMES, NAMES).iloc[::-1]}, NAMES),
    ],
)
def test_each_way_to_give_cities(given, labels):
    found = pickle.loads(pickle.dumps(tour(**given)))
    assert found.length == pytest.approx(
        APART[ORDERS, np.roll(ORDERS, 1, axis=1)].sum(axis=1).min()
    )
    assert found.order == [
        labels[index] for index in found.indices
    ] and "length" in repr(found)
    assert tour(**given, start=found, sweeps=0).length == found.length


def test_a_path_with_fixed_ends_on_one_way_streets():
    costs = np.abs(random_matrix(7))
    paths = ORDERS[(ORDERS[:, 0] == 0) & (ORDERS[:, -1] == 3)]
    found = tour(distances=costs, first=0, last=3)
    assert found.length == costs[paths[:, :-1], paths[:, 1:]].sum(axis=1).min()
    assert found.order[::6] == [0, 3]


def test_a_quarter_of_the_equator_and_back():
    half = np.pi * 6371.0088
    assert tour([(0, 0), (0, 90)], metric="great-circle").length == pytest.approx(half)
    assert tour(pd.DataFrame({"lon": [0, 90], "lat": [0, 0]})).length == pytest.approx(
        half
    )


def test_the_cheapest_assignment():
    flows, distances = random_matrix(7, 1), random_matrix(7, 2)
    lowest = (
        (distances[ORDERS[:, :, None], ORDERS[:, None, :]] * flows)
        .sum(axis=(1, 2))
        .min()
    )
    found = pickle.loads(pickle.dumps(assign(flows, distances, reads=3, seed=1)))
    assert (
        found.cost
        == lowest
        == (flows * distances[np.ix_(found.locations, found.locations)]).sum()
    )
    assert (
        len(found.reads) == 3
        and assign(flows, distances, start=found, sweeps=0).cost == lowest
    )


def test_files():
    assert isinstance(tour(EXAMPLES / "capitals.csv", sweeps=5).order[0], str)
    locations = assign(EXAMPLES / "workshop.dat", sweeps=5).locations
    assert sorted(locations) == list(range(len(locations)))


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (tour, "either"),
        (lambda: tour(APART), "`distances`"),
        (lambda: tour(np.empty((0, 2))), "no cities"),
        (lambda: tour([(0, np.nan)]), "NaN"),
        (lambda: tour(POINTS, first="x"), "no label"),
        (lambda: tour(POINTS, start=[0, 0]), "twice"),
        (lambda: tour(POINTS, metric="taxi"), "great-circle"),
        (lambda: tour(EXAMPLES / "friends.csv"), "`solve`"),
        (lambda: assign(APART), "distances"),
        (lambda: assign(APART[:2, :2], APART), "flows"),
        (lambda: assign(APART, APART, start=[-1]), "start"),
    ],
)
def test_a_bad_problem_is_refused_with_its_cause(run, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run()


def test_a_frames_rows_are_put_in_the_order_of_its_columns():
    flows = pd.DataFrame([[0, 0, 5], [0, 0, 1], [0, 0, 0]], [*"abc"], [*"abc"])
    distances = [[0, 1, 3], [1, 0, 2], [3, 2, 0]]
    assert assign(flows.loc[["c", "a", "b"]], distances).cost == 7
