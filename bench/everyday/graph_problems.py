"""Sets, colourings, partitions and communities of a graph."""

import math
from importlib import import_module

import numpy as np

from bench.everyday.graphs import Graph
from bench.everyday.problem import (
    Problem,
    Product,
    Score,
    Square,
    count,
    one_hot,
    terms,
)
from bench.model import Indices


def independent_set(graph: Graph) -> Problem:
    def score(x: Indices) -> Score:
        return Score(int(x.sum()), int(x[graph.edges].all(axis=1).sum()))

    return Problem(
        graph.size,
        score,
        costs=dict.fromkeys(range(graph.size), 1),
        rows=[count(edge, high=1) for edge in graph.edges.tolist()],
        maximize=True,
        penalty=2,
    )


def clique(graph: Graph) -> Problem:
    return independent_set(graph.complement())


def vertex_cover(graph: Graph) -> Problem:
    def score(x: Indices) -> Score:
        return Score(int(x.sum()), int((x[graph.edges].sum(axis=1) == 0).sum()))

    return Problem(
        graph.size,
        score,
        costs=dict.fromkeys(range(graph.size), 1),
        rows=[count(edge, low=1) for edge in graph.edges.tolist()],
        penalty=2,
    )


def _grid(graph: Graph, labels: int) -> Indices:
    """A variable for each node and label."""
    return np.arange(graph.size * labels).reshape(graph.size, labels)


def _agreements(graph: Graph, grid: Indices, weight: float) -> list[Product]:
    first, second = (grid[ends].ravel().tolist() for ends in graph.edges.T)
    return [(i, j, weight) for i, j in zip(first, second, strict=True)]


def _inner_edges(graph: Graph, chosen: Indices) -> int:
    return int((chosen[graph.edges[:, 0]] * chosen[graph.edges[:, 1]]).sum())


def _unlabelled(chosen: Indices) -> int:
    return int((chosen.sum(axis=1) != 1).sum())


def colouring(graph: Graph, colours: int) -> Problem:
    """A conflict is an edge whose ends share a colour, or a node without exactly one colour.

    The usual QUBO charges both alike, so a near miss may hold either kind.
    """
    grid = _grid(graph, colours)
    return Problem(
        grid.size,
        lambda x: Score(_inner_edges(graph, x[grid]) + _unlabelled(x[grid])),
        products=_agreements(graph, grid, 1),
        rows=one_hot(grid),
    )


def _metis(graph: Graph, parts: int) -> Indices:
    """METIS at its tightest balance, then the cheapest moves that make the parts equal."""
    pymetis, linked = import_module("pymetis"), graph.adjacency()
    neighbours = [np.flatnonzero(row) for row in linked]
    options = pymetis.Options(ufactor=1, seed=1)
    found = pymetis.part_graph(parts, neighbours, recursive=True, options=options)
    part = np.array(found[1], dtype=np.int64)
    while np.ptp(sizes := np.bincount(part, minlength=parts)) > 1:
        source, sink = sizes.argmax(), sizes.argmin()
        nodes = np.flatnonzero(part == source)
        gains = linked[nodes] @ ((part == sink).astype(int) - (part == source))
        part[nodes[gains.argmax()]] = sink
    return part


def _equal_share(graph: Graph, parts: int) -> tuple[int, int]:
    return graph.size // parts, math.ceil(graph.size / parts)


def bisection(graph: Graph) -> Problem:
    low, high = _equal_share(graph, 2)

    def score(x: Indices) -> Score:
        cut = x[graph.edges[:, 0]] != x[graph.edges[:, 1]]
        return Score(int(cut.sum()), int(not low <= x.sum() <= high))

    return Problem(
        graph.size,
        score,
        costs=terms(range(graph.size), graph.degrees()),
        products=_agreements(graph, _grid(graph, 1), -2),
        rows=[count(range(graph.size), low, high)],
        penalty=float(graph.degrees().max()),
        specialist=lambda: _metis(graph, 2),
    )


def partition(graph: Graph, parts: int) -> Problem:
    grid, (low, high) = _grid(graph, parts), _equal_share(graph, parts)

    def score(x: Indices) -> Score:
        sizes = x[grid].sum(axis=0)
        uneven = int(((sizes < low) | (sizes > high)).sum())
        cut = len(graph.edges) - _inner_edges(graph, x[grid])
        return Score(cut, uneven + _unlabelled(x[grid]))

    return Problem(
        grid.size,
        score,
        products=_agreements(graph, grid, -1),
        constant=len(graph.edges),
        rows=one_hot(grid) + [count(part, low, high) for part in grid.T],
        penalty=float(graph.degrees().max()) / 2,
        specialist=lambda: np.eye(parts, dtype=np.int64)[_metis(graph, parts)].ravel(),
    )


def communities(graph: Graph, most: int) -> Problem:
    """Newman's modularity, with a squared sum of degrees for each community."""
    grid, degrees, edges = _grid(graph, most), graph.degrees(), len(graph.edges)

    def score(x: Indices) -> Score:
        chosen = x.reshape(graph.size, -1)
        expected = float(((degrees @ chosen / (2 * edges)) ** 2).sum())
        return Score(
            _inner_edges(graph, chosen) / edges - expected, _unlabelled(chosen)
        )

    def louvain() -> Indices:
        """It may use any number of communities."""
        networkx = import_module("networkx")
        network = networkx.empty_graph(graph.size)
        network.add_edges_from(graph.edges.tolist())
        found = networkx.community.louvain_communities(network, seed=1)
        chosen = np.zeros((graph.size, len(found)), dtype=np.int64)
        for label, nodes in enumerate(found):
            chosen[list(nodes), label] = 1
        return chosen.ravel()

    return Problem(
        grid.size,
        score,
        products=_agreements(graph, grid, 1 / edges),
        squares=[Square(-1 / (2 * edges) ** 2, terms(c, degrees)) for c in grid.T],
        rows=one_hot(grid),
        maximize=True,
        penalty=float(degrees.max()) / edges / 2,
        specialist=louvain,
    )
