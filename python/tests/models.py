"""Small models, and plain references that share no code with the package."""

import itertools
from pathlib import Path

import numpy as np

import boltzkit

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def random_matrix(size: int, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).integers(-9, 10, (size, size)).astype(float)


def all_states(size: int, values: tuple[int, int] = (0, 1)) -> np.ndarray:
    """In the order of their binary numbers, the first variable most significant."""
    return np.array(list(itertools.product(values, repeat=size)))


def quadratic(matrix: np.ndarray, states: np.ndarray) -> np.ndarray:
    return np.einsum("si,ij,sj->s", states, matrix, states)


def glass(size: int, seed: int = 0) -> boltzkit.Network:
    """A sparse cut that is far too hard to prove."""
    random = np.random.default_rng(seed)
    first, second = random.integers(size, size=(2, 4 * size)).tolist()
    signs = random.choice([-1, 1], 4 * size).tolist()
    return boltzkit.Network.max_cut(
        zip(first, second, signs, strict=True), labels=range(size)
    )


def assert_boltzmann(
    states: np.ndarray, energies: np.ndarray, temperature: float
) -> None:
    """Pearson's test of independent draws, which raises a false alarm once in a million."""
    from scipy.stats import chisquare

    numbers = (states > 0) @ 2 ** np.arange(states.shape[1])[::-1]
    weights = np.exp(-energies / temperature)
    expected = weights / weights.sum() * len(states)
    assert (
        chisquare(np.bincount(numbers, minlength=len(expected)), expected).pvalue > 1e-6
    )
