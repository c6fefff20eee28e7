"""A huge penalty forbids, and hides none of the small terms."""

import itertools
import pickle

import pytest

import boltzkit


@pytest.mark.parametrize("penalty", [1e12, 1e20, 1e30])
@pytest.mark.parametrize("size", [14, 60])
def test_the_largest_gain_wins(penalty, size):
    terms = {(i, i): -(1 + i * 11 % size) / 1000 for i in range(size)}
    terms |= dict.fromkeys(itertools.combinations(range(size), 2), penalty)
    result = boltzkit.solve(boltzkit.Network.qubo(terms), sweeps=500, seed=1)
    assert result.objective == -size / 1000
    assert (result.stop == "proved") == (size == 14)


def test_a_pickle_keeps_a_cost_that_was_added_to_a_penalty():
    network = boltzkit.Network.qubo({(0, 1): 1e20, (1, 0): 0.5, (0, 0): -1e20})
    assert pickle.loads(pickle.dumps(network)).objective([1, 1]) == 0.5
