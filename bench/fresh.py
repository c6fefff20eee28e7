"""Generated models of other kinds than the public instances."""

from collections.abc import Callable

import numpy as np

from bench.model import Format, Indices, Model


def _glass(size: int, ends: Indices, real: bool, fields: bool = False) -> Model:
    """Normal or +-1 weights on these links. Fields are links to one more node."""
    rng = np.random.default_rng(size)
    if fields:
        ends = np.hstack([ends, [np.arange(size), np.full(size, size)]])
        size += 1
    low, high = np.sort(ends, axis=0)
    rows, columns = np.divmod(np.unique((low * size + high)[low != high]), size)
    normal = rng.standard_normal(len(rows))
    weights = normal if real else np.sign(normal)
    return Model(Format.GSET, size, rows, columns, weights, maximize=True)


def _torus(*shape: int) -> Indices:
    nodes = np.arange(np.prod(shape)).reshape(shape)
    steps = (np.roll(nodes, 1, axis) for axis in range(len(shape)))
    return np.hstack([[nodes.ravel(), step.ravel()] for step in steps])


def _regular(size: int, degree: int) -> Indices:
    stubs = np.repeat(np.arange(size), degree)
    return np.random.default_rng(degree).permutation(stubs).reshape(2, -1)


def _scale_free(size: int, degree: int) -> Indices:
    """Each new node links to the ends of earlier links, so hubs grow."""
    rng = np.random.default_rng(degree)
    ends = [0, 1]
    for node in range(2, size):
        for index in rng.integers(len(ends), size=degree):
            ends += [node, ends[index]]
    return np.array(ends).reshape(-1, 2).T


def _complete(size: int) -> Indices:
    return np.array(np.triu_indices(size, 1))


FRESH: dict[str, Callable[[], Model]] = {
    "2d-real": lambda: _glass(4900, _torus(70, 70), real=True),
    "2d-fields": lambda: _glass(2500, _torus(50, 50), real=True, fields=True),
    "3d-signs": lambda: _glass(2744, _torus(14, 14, 14), real=False),
    "regular-3": lambda: _glass(4000, _regular(4000, 3), real=False),
    "regular-8-real": lambda: _glass(2000, _regular(2000, 8), real=True),
    "scale-free": lambda: _glass(3000, _scale_free(3000, 4), real=False),
    "dense-real": lambda: _glass(600, _complete(600), real=True, fields=True),
}
