"""Graphs, generated or read from BOLTZKIT_DATA."""

import gzip
import os
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.model import Indices


class Graph(NamedTuple):
    size: int
    edges: Indices  # A row for each edge, listed once.

    def degrees(self) -> Indices:
        return np.bincount(self.edges.ravel(), minlength=self.size)

    def adjacency(self) -> NDArray[np.bool_]:
        linked = np.zeros((self.size, self.size), dtype=bool)
        linked[self.edges[:, 0], self.edges[:, 1]] = True
        return linked | linked.T

    def complement(self) -> "Graph":
        return _from_matrix(~self.adjacency())


def _from_matrix(linked: NDArray[np.bool_]) -> Graph:
    return Graph(len(linked), np.argwhere(np.triu(linked, 1)))


def random(size: int, density: float) -> Graph:
    return _from_matrix(np.random.default_rng(size).random((size, size)) < density)


def geometric(size: int, degree: float = 10) -> Graph:
    """Points in a square, linked if they are near."""
    x, y = np.random.default_rng(size).random((2, size, 1))
    return _from_matrix(np.pi * ((x - x.T) ** 2 + (y - y.T) ** 2) < degree / size)


def clustered(size: int, groups: int) -> Graph:
    """A stochastic block model: about 7 links within a node's group and 3 beyond it."""
    rng = np.random.default_rng(size)
    group = rng.integers(groups, size=(size, 1))
    density = np.where(group == group.T, 7 * groups / size, 3 / size)
    return _from_matrix(rng.random((size, size)) < density)


def single_deletion(bits: int) -> Graph:
    """Sloane's 1dc graphs: words are linked if a deletion from each can make them equal."""
    sources = defaultdict(set)
    for number in range(2**bits):
        word = f"{number:0{bits}b}"
        for at in range(bits):
            sources[word[:at] + word[at + 1 :]].add(number)
    pairs = {
        pair for words in sources.values() for pair in combinations(sorted(words), 2)
    }
    return Graph(2**bits, np.array(sorted(pairs)))


def read(name: str) -> Graph:
    """A DIMACS list of edges, or METIS's lists of neighbours."""
    path = Path(os.environ["BOLTZKIT_DATA"], "graphs", name + ".gz")
    with gzip.open(path, "rt") as file:
        lines = [line.split() for line in file]
    if name.endswith(".graph"):
        size = int(lines[0][0])
        pairs = [(u, int(v)) for u, line in enumerate(lines[1:], 1) for v in line]
    else:
        size = next(int(line[2]) for line in lines if line[:1] == ["p"])
        pairs = [(int(line[1]), int(line[2])) for line in lines if line[:1] == ["e"]]
    return Graph(size, np.unique(np.sort(pairs, axis=1), axis=0) - 1)
