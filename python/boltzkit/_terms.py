"""Gathers a model's terms from dicts, edges, graphs and matrices."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from boltzkit import _inputs, _lib
from boltzkit._inputs import distinct, reals, tidy
from boltzkit._types import Labels, Reals, Terms


class GatheredTerms:
    """A model's terms, before the labels have their places."""

    def __init__(self, labels: Iterable[Hashable] | None) -> None:
        self.labels = None if labels is None else distinct(labels)
        self.matrix: Terms | Reals | None = None
        # Listed terms know their labels by the order in which those first came.
        self._seen: dict[Any, int] = {}
        self._listed: list[Terms] = []

    def add_pairs(self, source: Any, weight: str | None = "weight") -> None:
        """Takes a dict keyed by pairs, a NetworkX graph, or any kind of matrix."""
        if isinstance(source, Mapping) and not _inputs.is_sparse(source):
            self._add(source, list(source.values()))
        elif _inputs.is_graph(source):
            self.labels = tidy(source.nodes) if self.labels is None else self.labels
            self.add_edges(
                source.edges(data=weight, default=1) if weight else source.edges()
            )
        elif source is None or isinstance(source, str | os.PathLike):
            remedy = "" if source is None else "; `Network.read` takes a file"
            raise TypeError(
                f"the terms must be a dict or a matrix, not {source!r}{remedy}"
            )
        elif not (isinstance(source, list | tuple) and len(source) == 0):
            self._add_matrix(source)

    def add_edges(self, edges: Iterable[Any]) -> None:
        self._add(edges, None)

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
        self._add(zip(labels, labels, strict=True), values)

    def has_loop(self) -> bool:
        return any((first == second).any() for first, second, _ in self._listed)

    def _add(self, pairs: Iterable[Any], values: list[Any] | None) -> None:
        first, second, own = _lib.number_edges(self._seen, pairs, values is not None)
        column = reals(own if values is None else values, "the coefficients")
        if column.ndim != 1:
            raise ValueError("each coefficient must be one number")
        self._listed.append((first, second, column))

    def _add_matrix(self, source: Any) -> None:
        if _inputs.is_sparse(source):
            _inputs.check_square(source.shape, "the model")
            entries, size = source.tocoo(), source.shape[0]
            self.matrix = _inputs.terms(
                entries.row, entries.col, entries.data, "the entries"
            )
        else:
            if _inputs.is_frame(source):
                labels, source = _inputs.frame_matrix(source, "the model")
                self.labels = labels if self.labels is None else self.labels
            self.matrix = _inputs.square(source, "the model")
            size = len(self.matrix)
        self.labels = distinct(
            range(size) if self.labels is None else self.labels, size
        )

    def columns(self) -> tuple[Labels, list[Terms]]:
        """Labels that come from the terms alone are sorted if they can be, as dimod's are."""
        labels = self.labels
        if labels is None:
            try:
                labels = tidy(sorted(self._seen))
            except TypeError:
                labels = list(self._seen)
        index = _inputs.index_of(labels) if self._seen else {}
        places = _inputs.places(index, self._seen)
        return labels, [(places[i], places[j], values) for i, j, values in self._listed]
