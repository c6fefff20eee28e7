"""Dicts, arrays, sparse matrices, data frames and graphs, as labels and columns of terms."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Final

import numpy as np

from boltzkit import _lib
from boltzkit._types import Indices, Labels, Reals, Terms

# Rust reads arrays in place. One that came out of a buffer or a pickle may not be aligned.
_NATIVE: Final = "C", "ALIGNED"


def reals(values: Any, what: str) -> Reals:
    """An array of doubles, of any shape. NumPy alone would drop imaginary parts and masks."""
    try:
        if hasattr(values, "filled"):
            values = values.astype(np.float64).filled(np.nan)
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("some are complex")
        return np.require(array, np.float64, _NATIVE)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{what} must be real numbers: {error}") from None


def square(values: Any, what: str) -> Reals:
    matrix = reals(values.toarray() if is_sparse(values) else values, what)
    _check_square(matrix.shape, what)
    return matrix


def _check_square(shape: tuple[int, ...], what: str) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"{what} must be a square matrix, not of shape {shape}")


def indices(values: Any) -> Indices:
    return np.require(values, np.int64, _NATIVE)


def is_sparse(source: object) -> bool:
    return hasattr(source, "tocoo")


def is_frame(source: object) -> bool:
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


def is_graph(source: object) -> bool:
    return hasattr(source, "nodes") and hasattr(source, "edges")


def is_dimod(source: object) -> bool:
    return hasattr(source, "to_numpy_vectors")


def tidy(labels: Iterable[Hashable]) -> Labels:
    """The labels as a range if they count up in ones, and else as a list."""
    if isinstance(labels, range):
        return labels
    listed = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if listed and type(listed[0]) is int and set(map(type, listed)) == {int}:
        counted = range(listed[0], listed[0] + len(listed))
        if listed == list(counted):
            return counted
    return listed


def distinct(labels: Iterable[Hashable], size: int | None = None) -> Labels:
    """The user's own labels, checked."""
    listed = tidy(labels)
    if len(listed) > _lib.MOST_VARIABLES:
        raise ValueError(
            f"{len(listed)} variables are past the limit of {_lib.MOST_VARIABLES}"
        )
    if size is not None and len(listed) != size:
        raise ValueError(f"there are {len(listed)} labels for {size} variables")
    if not isinstance(listed, range):
        seen = set()
        for label in listed:
            if label in seen:
                raise ValueError(
                    f"the label {label!r} is used twice; give each its own"
                )
            seen.add(label)
    return listed


def places(index: Mapping[Any, int], labels: Iterable[Any]) -> Indices:
    try:
        return np.fromiter(map(index.__getitem__, labels), np.int64)
    except KeyError as error:
        known = ", ".join(
            repr(label) for label, _ in zip(index, range(5), strict=False)
        )
        more = " and so on" if len(index) > 5 else ""
        raise ValueError(
            f"there is no label {error}; there are {known}{more}"
        ) from None


def frame_matrix(frame: Any, what: str) -> tuple[Labels, Reals]:
    """A square data frame's labels and values, with the rows put in the columns' order."""
    labels, values = distinct(frame.columns), square(frame.to_numpy(), what)
    rows = tidy(getattr(frame, "index", labels))
    if set(rows) == set(labels):
        return labels, values[places({row: at for at, row in enumerate(rows)}, labels)]
    if rows != range(len(labels)):
        raise ValueError(
            f"{what} must have the same labels on its rows and its columns"
        )
    return labels, values


class Gathered:
    """A model's terms, before the labels have their places."""

    def __init__(self, labels: Iterable[Hashable] | None) -> None:
        self.labels = None if labels is None else distinct(labels)
        self.matrix: Terms | None = None
        self.listed: list[tuple[list[Hashable], list[Hashable], Reals]] = []

    def add_pairs(self, source: Any, weight: str | None = "weight") -> None:
        """Takes a dict keyed by pairs, a NetworkX graph, or any kind of matrix."""
        if isinstance(source, Mapping) and not is_sparse(source):
            for key in source:
                if not (isinstance(key, tuple) and len(key) == 2):
                    raise ValueError(f"each key must be a pair of labels, not {key!r}")
            self._add(
                [key[0] for key in source], [key[1] for key in source], source.values()
            )
        elif is_graph(source):
            self.labels = tidy(source.nodes) if self.labels is None else self.labels
            self.add_edges(
                source.edges(data=weight, default=1) if weight else source.edges()
            )
        elif not (isinstance(source, list | tuple) and len(source) == 0):
            self._add_matrix(source)

    def add_edges(self, edges: Iterable[Any]) -> None:
        rows = [
            tuple(edge) if isinstance(edge, tuple | list) else (edge,) for edge in edges
        ]
        for row in rows:
            if len(row) not in (2, 3):
                raise ValueError(f"an edge is (u, v) or (u, v, weight), not {row!r}")
        weights = [row[2] if len(row) == 3 else 1 for row in rows]
        self._add([row[0] for row in rows], [row[1] for row in rows], weights)

    def add_linear(self, source: Any) -> None:
        """Takes a dict or a series, or a value for each variable in order. Call it last."""
        if hasattr(source, "items"):
            labels, values = list(source.keys()), [value for _, value in source.items()]
        elif (values := reals(source, "the linear terms").tolist()) == []:
            return
        elif np.ndim(values) != 1:
            raise ValueError("the linear terms must be a dict, or a list of numbers")
        else:
            labels = list(range(len(values)) if self.labels is None else self.labels)
            if len(labels) != len(values):
                counts = f"{len(values)} linear terms for {len(labels)} variables"
                raise ValueError(f"there are {counts}; give one for each")
        self._add(labels, labels, values)

    def has_loop(self) -> bool:
        return any(
            u == v
            for first, second, _ in self.listed
            for u, v in zip(first, second, strict=True)
        )

    def _add(
        self, first: list[Hashable], second: list[Hashable], values: Iterable[Any]
    ) -> None:
        column = reals(list(values), "the coefficients")
        if column.ndim != 1:
            raise ValueError("each coefficient must be one number")
        self.listed.append((first, second, column))

    def _add_matrix(self, source: Any) -> None:
        if is_sparse(source):
            _check_square(source.shape, "the model")
            entries, size = source.tocoo(), source.shape[0]
            rows, columns, values = (
                entries.row,
                entries.col,
                reals(entries.data, "the entries"),
            )
        else:
            if is_frame(source):
                labels, source = frame_matrix(source, "the model")
                self.labels = labels if self.labels is None else self.labels
            matrix = square(source, "the model")
            (rows, columns), size = np.nonzero(matrix), len(matrix)
            values = matrix[rows, columns]
        self.labels = distinct(
            range(size) if self.labels is None else self.labels, size
        )
        self.matrix = indices(rows), indices(columns), values

    def columns(self) -> tuple[Labels, list[Terms]]:
        """Labels that come from the terms alone are sorted if they can be, as dimod's are."""
        labels = self.labels
        if labels is None:
            ends = (zip(first, second, strict=True) for first, second, _ in self.listed)
            seen: list[Any] = list(
                {label: None for pairs in ends for pair in pairs for label in pair}
            )
            try:
                labels = tidy(sorted(seen))
            except TypeError:
                labels = seen
        index = {label: at for at, label in enumerate(labels)} if self.listed else {}
        return labels, [
            (places(index, i), places(index, j), values) for i, j, values in self.listed
        ]
