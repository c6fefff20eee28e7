"""A network with any hashable labels."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sized
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from boltzkit import _columns, _inputs, _lib
from boltzkit._help import with_fields
from boltzkit._labelled import LabelledBits, bit_array
from boltzkit._report import Reported
from boltzkit._result import counted
from boltzkit._terms import GatheredTerms
from boltzkit._types import Bits, Clamps, Labels, Path, Reals, RenderedReport, Request
from boltzkit._watch import warn

_KINDS = {
    "maxcut": "Max-Cut",
    "qubo": "QUBO",
    "ising": "Ising",
    "binary": "binary units",
    "spin": "spin units",
}


@with_fields
class Network(LabelledBits, Reported):
    """An energy over binary variables: a QUBO, an Ising model, a cut or a Boltzmann machine.

    `Network(source)` takes whatever says what it means: a file's path, a result, a dimod model,
    or a NetworkX graph, which is to be cut. For a dict or a matrix, use `qubo`, `ising`,
    `max_cut` or `from_weights`. A network never changes.

    In those, a matrix is a NumPy array, nested lists, a SciPy sparse matrix or a data frame,
    and `labels` names or orders the variables. Repeated terms add.
    """

    _native: _lib.Network
    labels: Labels
    """The variables, in the order of every state's values."""

    def __init__(self, source: Any) -> None:
        if isinstance(source, str | os.PathLike):
            source = self.read(source)
        elif hasattr(source, "network"):
            source = source.network
        elif _inputs.is_dimod(source):
            source = self.from_dimod(source)
        elif _inputs.is_graph(source):
            source = self.max_cut(source)
        elif not isinstance(source, Network):
            raise TypeError(
                f"a {type(source).__name__} does not say what kind of model it is; pass it to "
                "Network.qubo, Network.ising, Network.max_cut, Network.from_weights or Polynomial"
            )
        self._native, self.labels = source._native, source.labels

    @classmethod
    def _of(cls, native: _lib.Network, labels: Labels | None = None) -> Self:
        network = cls.__new__(cls)
        network._native = native
        network.labels = native.labels() if labels is None else labels
        return network

    @classmethod
    def _build(
        cls, view: str, terms: GatheredTerms, offset: float, maximize: bool
    ) -> Self:
        labels, columns = terms.columns()
        native = _lib.Network(view, labels, columns, terms.matrix, offset, maximize)
        return cls._of(native, labels)

    @classmethod
    def qubo(
        cls,
        q: Any,
        offset: float = 0.0,
        *,
        labels: Iterable[Hashable] | None = None,
        maximize: bool = False,
    ) -> Self:
        """The objective offset + xᵀQx over 0/1 variables, from `{(u, v): value}` or a matrix."""
        return cls._build("qubo", _gather(labels, q), offset, maximize)

    @classmethod
    def ising(
        cls,
        h: Any,
        j: Any,
        offset: float = 0.0,
        *,
        labels: Iterable[Hashable] | None = None,
        maximize: bool = False,
    ) -> Self:
        """The objective offset + Σ h·s + Σ J·s·s over ±1 spins, with each pair counted once.

        `h` is a dict or a list. `j` is `{(u, v): value}`, a NetworkX graph, or a matrix that is
        symmetric or has one triangle filled.
        """
        terms = _gather(labels, () if j is None else j, () if h is None else h)
        return cls._build("ising", terms, offset, maximize)

    @classmethod
    def max_cut(
        cls,
        graph: Any,
        *,
        weight: str | None = "weight",
        labels: Iterable[Hashable] | None = None,
    ) -> Self:
        """The weight of the edges between side 0 and side 1, to be maximised.

        `graph` is a NetworkX graph whose edges have the attribute `weight` or else weigh 1,
        `{(u, v): weight}`, tuples `(u, v)` or `(u, v, weight)`, a data frame with the columns
        `from`, `to` and `weight`, or a matrix that is symmetric or has one triangle filled.
        """
        terms = GatheredTerms(labels)
        if _inputs.is_frame(graph) and _is_edge_table(graph.columns):
            columns = (graph[column].to_list() for column in graph.columns)
            terms.add_edges(list(zip(*columns, strict=True)))
        elif _is_edge_list(graph):
            terms.add_edges(graph)
        elif getattr(graph, "ndim", 0) == 2 and graph.shape[0] > graph.shape[1]:
            raise ValueError(
                f"a matrix must be square, not of shape {graph.shape}; if its rows are edges, "
                "give them as tuples"
            )
        else:
            terms.add_pairs(graph, weight)
        return cls._build("maxcut", terms, 0.0, maximize=True)

    @classmethod
    def from_weights(
        cls,
        weights: Any,
        thresholds: Any = (),
        *,
        values: Literal["binary", "spin"] = "binary",
        temperature: float = 1.0,
        labels: Iterable[Hashable] | None = None,
    ) -> Self:
        """A Boltzmann machine, with the energy −Σ w·v·v + Σ θ·v and each pair counted once.

        `weights` and `thresholds` are given as `j` and `h` are to `ising`.
        """
        if values not in ("binary", "spin"):
            raise ValueError(f'`values` must be "binary" or "spin", not {values!r}')
        plain = cls._build(values, _gather(labels, weights, thresholds), 0.0, False)
        return cls._of(plain._native.with_machine(temperature, [], None), plain.labels)

    @classmethod
    def from_dimod(cls, bqm: Any) -> Self:
        """The same energy, variables and values as a dimod `BinaryQuadraticModel`."""
        if not _inputs.is_dimod(bqm):
            raise TypeError(
                f"a BinaryQuadraticModel is needed, not a {type(bqm).__name__}"
            )
        linear, (rows, columns, values), offset, labels = bqm.to_numpy_vectors(
            return_labels=True
        )
        units, labels = np.arange(len(linear), dtype=np.int64), _inputs.tidy(labels)
        terms = [
            (units, units, _inputs.reals(linear, "the biases")),
            _inputs.terms(rows, columns, values, "the biases"),
        ]
        view = "ising" if bqm.vartype.name == "SPIN" else "qubo"
        return cls._of(_lib.Network(view, labels, terms, None, offset, False), labels)

    @classmethod
    def read(
        cls,
        path: Path,
        format: str | None = None,
        *,
        maximize: bool | None = None,
        encoding: str | None = None,
    ) -> Self:
        """The model in a file, in any format that the command reads.

        `format` is needed only where the file does not say what it means: "maxcut", "qubo" or
        "ising". The labels are the file's own names or numbers. `encoding` is guessed if it is
        left out. A warning names whatever was guessed or ignored.
        """
        native = _inputs.read_binary_model(path, format, encoding)
        if not isinstance(native, _lib.Network):
            raise ValueError(  # noqa: TRY004
                f"{path} holds clauses or products, and not a network; use `boltzkit.solve(path)`"
            )
        return cls._of(native if maximize is None else native.with_sense(maximize))

    def save(self, path: Path, format: str | None = None) -> None:
        """Writes the file atomically, and warns of what its format cannot hold.

        A file holds each label as text, so labels that would not be told apart are refused.
        """
        if not isinstance(self.labels, range):
            _check_savable(self.labels)
        for note in self._native.write(path, format):
            warn(note)

    def to_dimod(self) -> Any:
        """A `BinaryQuadraticModel` of the energy, which is minus an objective that is maximised."""
        import dimod

        is_spin = self.values == (-1, 1)
        native = self._native.minimized_as("ising" if is_spin else "qubo")
        rows, columns, values = native.terms()
        linear, pairs = np.zeros(len(self)), rows != columns
        linear[rows[~pairs]] = values[~pairs]
        return dimod.BinaryQuadraticModel.from_numpy_vectors(
            linear,
            (rows[pairs], columns[pairs], values[pairs]),
            native.constant,
            "SPIN" if is_spin else "BINARY",
            variable_order=self.labels,
        )

    @property
    def values(self) -> tuple[int, int]:
        """What a variable is when it is off, and when it is on."""
        return (-1, 1) if self._native.view in ("ising", "spin") else (0, 1)

    @property
    def maximize(self) -> bool:
        """Whether a large objective is good. The energy is then minus the objective."""
        return self._native.maximize

    @property
    def temperature(self) -> float:
        """The temperature at which `sample` and `analyze` take it, unless they are given another."""
        return self._native.temperature

    @cached_property
    def hidden(self) -> Labels:
        """The units that are never seen in data."""
        pairs = zip(self.labels, self._native.roles(), strict=False)
        return [label for label, role in pairs if role == "hidden"]

    @cached_property
    def visible(self) -> Labels:
        """The other units, which are the columns of the network's data."""
        hidden = set(self.hidden)
        return _inputs.tidy(label for label in self.labels if label not in hidden)

    @cached_property
    def scales(self) -> dict[Hashable, _columns.Scale]:
        """The levels of each ordered unit: their `low`, `high`, `means`, `scores` and `thresholds`."""
        return _columns.scales(self)

    @cached_property
    def categories(self) -> dict[str, list[Hashable]]:
        """For each column with a unit for each word, those units. Exactly one of them is on."""
        return {
            column: [self.visible[unit] for unit in units]
            for column, words, units in self._native.machine()[2][0]
            if len(words) == len(units)
        }

    @property
    def weights(self) -> Reals:
        """The symmetric matrix w of the energy −Σ w·v·v + Σ θ·v, as a new array."""
        matrix = np.zeros((len(self), len(self)))
        self._native.fill_weights(matrix)
        return matrix

    @property
    def thresholds(self) -> Reals:
        """The vector θ of that energy, as a new array."""
        return self._native.thresholds()

    def objective(self, state: Any) -> float:
        """The objective of a result, a dict by label, or a value for each variable in order."""
        return float(self._native.objectives(self._state(state)[np.newaxis])[0])

    def objectives(self, states: Any) -> Reals:
        """The objective of each row of a matrix. A data frame's columns are matched by label."""
        if _inputs.is_pandas(states):
            columns = _inputs.distinct(states.columns)
            if columns != range(len(self)) or set(columns) == set(self.labels):
                states = states.iloc[
                    :, _inputs.places(_inputs.index_of(columns), self.labels)
                ]
        rows = self._values(states)
        if rows.ndim != 2:
            raise ValueError(
                f"the states must be the rows of a matrix, not of shape {rows.shape}"
            )
        return self._native.objectives(rows)

    def _draw(self) -> RenderedReport:
        return self._native.draw()

    def __repr__(self) -> str:
        native, goal = self._native, "maximising" if self.maximize else "minimising"
        sizes = f"{counted(len(self), 'variable')}, {counted(native.links, 'link')}"
        return f"<Network: {_KINDS[native.view]}, {sizes}, {goal}>"

    def __getstate__(self) -> tuple[Any, ...]:
        native = self._native
        objective = native.view, native.terms(True), native.constant, native.maximize
        return self.labels, objective, native.machine()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.labels, (view, (i, j, values), constant, maximize), machine = state
        terms = _inputs.terms(i, j, values, "the terms")
        plain = _lib.Network(view, self.labels, [terms], None, constant, maximize)
        # Adding a machine's facts copies the network.
        is_plain = machine == plain.machine()
        self._native = plain if is_plain else plain.with_machine(*machine)

    def _request(
        self, options: Mapping[str, object], start: Any, clamp: Clamps | None
    ) -> Request:
        cells = (
            {label: self._held_cell(label, cell) for label, cell in clamp.items()}
            if isinstance(clamp, Mapping) and self._has_columns
            else {}
        )
        held = [cell for cell in cells.values() if cell]
        rest = (
            {label: clamp[label] for label, cell in cells.items() if not cell}
            if clamp and cells
            else clamp
        )
        request = super()._request(options, start, rest)
        return request._replace(clamps=held + request.clamps)

    @cached_property
    def _has_columns(self) -> bool:
        return self._native.has_levels or bool(self._native.machine()[2][0])

    def _held_cell(self, label: Hashable, cell: object) -> tuple[int, int] | None:
        return self._native.held_cell(str(label), str(cell))

    def _values(self, values: Any) -> Bits:
        """Values as a state holds them. The library checks the level of an ordered unit."""
        if not self._native.has_levels or not self.scales:
            return bit_array(values)
        levels = _inputs.reals(values, "a state's values")
        if (odd := levels[levels != levels.clip(0, 127).round()]).size:
            raise ValueError(f"a variable cannot be {odd[0]:g}; give its level's index")
        return levels.astype(np.int8)

    def _search(self) -> _lib.Job:
        return self._native.search()

    def _sampling(self) -> _lib.Job:
        return self._native.sampling()

    def _scanning(self) -> _lib.Job:
        return self._native.scanning()

    def _analysis(self) -> _lib.Job:
        return self._native.analysis()


def _gather(
    labels: Iterable[Hashable] | None, pairs: Any, linear: Any = None
) -> GatheredTerms:
    terms = GatheredTerms(labels)
    terms.add_pairs(pairs)
    if linear is not None:
        if terms.has_loop():
            raise ValueError(
                "a pair links a variable to itself; give that with the linear terms"
            )
        terms.add_linear(linear)
    return terms


def _check_savable(labels: Labels) -> None:
    seen: dict[str, Hashable] = {}
    for label in labels:
        text = str(label)
        if text in seen:
            problem = f"the labels {seen[text]!r} and {label!r} are the same as text"
        elif not text.strip():
            problem = f"the label {label!r} is blank"
        elif text.encode(errors="replace").decode() != text:
            problem = f"the label {label!r} is not valid Unicode"
        else:
            seen[text] = label
            continue
        raise ValueError(f"{problem}, so a file cannot hold it; use another label")


def _is_edge_table(columns: Iterable[Hashable]) -> bool:
    headings = [str(column).lower() for column in columns]
    has_ends = headings[:2] in (["from", "to"], ["source", "target"])
    return has_ends and headings[2:] in ([], ["weight"])


def _is_edge_list(source: Any) -> bool:
    """Lists that make a square are a matrix, and other rows of two or three are edges."""
    if not isinstance(source, list | tuple):
        is_other = isinstance(source, Mapping | str) or hasattr(source, "shape")
        return isinstance(source, Iterable) and not (
            is_other or _inputs.is_graph(source)
        )
    size = len(source)
    if not all(isinstance(row, Sized) and len(row) == size for row in source):
        return True
    if size not in (2, 3) or not all(isinstance(row, tuple) for row in source):
        return False
    if all(row[at] == 0 for at, row in enumerate(source)):
        raise ValueError(
            "these tuples could be edges or a matrix; give a dict or an array"
        )
    return True
