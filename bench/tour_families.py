"""Generated tours, after the DIMACS challenge's (Johnson and McGeoch, 2002)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from bench.permutations import Reals, Tour

SIDE = 10**6


def _matrix(values: Reals) -> Tour:
    rounded = np.rint(values)
    np.fill_diagonal(rounded, 0)
    return Tour("EXPLICIT", rounded)


def _shortest_ways(lengths: Reals) -> Reals:
    for via in range(len(lengths)):
        np.minimum(lengths, lengths[:, via, None] + lengths[via], out=lengths)
    return lengths


def _straight_lines(size: int, random: np.random.Generator) -> Reals:
    x, y = random.uniform(0, SIDE / 10, (2, size))
    return np.asarray(np.hypot(x[:, None] - x, y[:, None] - y))


def clustered(size: int, random: np.random.Generator, each: int = 100) -> Tour:
    """Normal clouds around random centres, with `each` cities to a cloud on average."""
    centres = random.uniform(0, SIDE, (size // each, 2))
    offsets = random.normal(0, SIDE / size**0.5, (size, 2))
    return Tour("EUC_2D", np.rint(random.choice(centres, size) + offsets))


def random_matrix(size: int, random: np.random.Generator) -> Tour:
    return _matrix(random.uniform(0, SIDE, (size, size)))


def closure(size: int, random: np.random.Generator) -> Tour:
    """The shortest ways through a random matrix."""
    return _matrix(_shortest_ways(random_matrix(size, random).values))


def perturbed(size: int, random: np.random.Generator) -> Tour:
    """Straight lines, each direction made up to 30% longer."""
    return _matrix(_straight_lines(size, random) * random.uniform(1, 1.3, (size, size)))


def streets(size: int, random: np.random.Generator) -> Tour:
    """The shortest ways along roads to near towns, of which a third are one-way."""
    lines = _straight_lines(size, random)
    is_near = lines <= np.sort(lines)[:, 5, None]
    is_open = (is_near | is_near.T) & ~np.triu(random.random((size, size)) < 1 / 3)
    # Crossing open country is slow, but it joins every pair of towns.
    return _matrix(_shortest_ways(np.where(is_open, lines, 5 * lines)))


def flow_shop(size: int, random: np.random.Generator) -> Tour:
    """The delay between two jobs that pass through 50 machines without waiting."""
    times = random.integers(1000, size=(size, 50))
    ends = times.cumsum(axis=1)
    return _matrix(np.array([(end - (ends - times)).max(axis=1) for end in ends]))


def crane(size: int, random: np.random.Generator) -> Tour:
    """The way from where one load is set down to where the next is picked up."""
    sources = random.uniform(0, SIDE / 10, (size, 2))
    targets = sources + random.uniform(-1, 1, (size, 2)) * SIDE / 10 / size**0.5 * 2
    return _matrix(np.linalg.norm(targets[:, None] - sources, axis=-1))


Family = Callable[[int, np.random.Generator], Tour]
CLUSTERED: dict[str, Family] = {
    "clusters": clustered,
    "hamlets": partial(clustered, each=10),
}
ASYMMETRIC: dict[str, Family] = {
    "random": random_matrix,
    "closure": closure,
    "perturbed": perturbed,
    "streets": streets,
    "flowshop": flow_shop,
    "crane": crane,
}
