"""Products of any number of bits or spins, and clauses."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterable, Mapping, Sized
from itertools import chain
from typing import Any, Literal, Self

import numpy as np

from boltzkit import _inputs, _lib
from boltzkit._help import with_fields
from boltzkit._labelled import LabelledBits
from boltzkit._types import Indices, Labels, Path
from boltzkit._watch import warn

LARGEST_WEIGHT = 2**64 - 1


@with_fields
class Polynomial(LabelledBits):
    """A sum of products of any number of bits or spins, or of the weights of broken clauses.

    `terms` is `{(label, label, ...): coefficient}` or a dimod `BinaryPolynomial`. The key `()` is
    a constant. The variables are 0 or 1, or with `values="spin"`, -1 or 1. `labels` orders them.

    >>> Polynomial({("a", "b", "c"): 2, ("a",): -1}).objective({"a": 1, "b": 1, "c": 0})
    -1.0
    """

    _native: _lib.Polynomial
    labels: Labels
    """The variables, in the order of every state's values."""

    def __init__(
        self,
        terms: Mapping[Any, Any],
        values: Literal["binary", "spin"] | None = None,
        *,
        labels: Iterable[Hashable] | None = None,
        maximize: bool = False,
    ) -> None:
        if not isinstance(terms, Mapping):
            raise TypeError(
                f"the terms must be a dict, not a {type(terms).__name__}; "
                "`Polynomial.read` takes a file"
            )
        is_spin = _is_spin(values, getattr(terms, "vartype", None))
        products = list(terms)
        for kind in set(map(type, products)):
            if not issubclass(kind, tuple | frozenset):
                odd = next(product for product in products if type(product) is kind)
                raise TypeError(
                    f"each key must be a tuple of labels; write ({odd!r},) for {odd!r}"
                )
        weights = _inputs.reals(list(terms.values()), "the coefficients")
        if weights.ndim != 1:
            raise ValueError("each coefficient must be one number")
        factors = list(chain.from_iterable(products))
        if labels is None and (numbered := _numbered(factors)):
            self.labels, places = numbered
        else:
            self.labels = (
                _labels_in(factors) if labels is None else _inputs.distinct(labels)
            )
            places = _inputs.places(self._index, factors)
        terms_of = weights, _lengths(products), places
        self._native = _native(self.labels, is_spin, maximize, products=terms_of)

    @classmethod
    def _of(cls, native: _lib.Polynomial) -> Self:
        polynomial = cls.__new__(cls)
        polynomial._native, polynomial.labels = native, native.labels()
        return polynomial

    @classmethod
    def from_clauses(
        cls,
        clauses: Iterable[Iterable[int]],
        weights: Iterable[int | None] | None = None,
    ) -> Self:
        """The weight of the broken clauses, each of which is a list of literals as in DIMACS.

        Variables are numbered from 1, and a minus sign negates one. A weight is a whole number,
        by default 1, or None for a hard clause.
        """
        listed: list[Any] = list(clauses)
        if not all(issubclass(kind, Sized) for kind in set(map(type, listed))):
            listed = list(map(list, listed))
        given = [1] * len(listed) if weights is None else list(weights)
        if len(given) != len(listed):
            counts = f"{len(given)} weights for {len(listed)} clauses"
            raise ValueError(f"there are {counts}; give one for each")
        lengths, literals = _lengths(listed), _literals(listed)
        if not literals.all():
            number = (
                np.searchsorted(lengths.cumsum(), abs(literals).argmin(), "right") + 1
            )
            raise ValueError(
                f"clause {number} has the literal 0; number the variables from 1"
            )
        soft, is_hard = _clause_weights(given)
        labels = _inputs.distinct(range(1, int(abs(literals).max(initial=0)) + 1))
        terms = soft, lengths, literals
        return cls._of(_native(labels, False, False, clauses=terms, hard=is_hard))

    @classmethod
    def read(
        cls, path: Path, format: str | None = None, *, encoding: str | None = None
    ) -> Self:
        """The model in a CNF or WCNF file, or in a list of products.

        `format` is needed only where neither the file nor its ending says: "cnf", "wcnf" or "hubo".
        """
        native = _inputs.read_binary_model(path, format, encoding)
        if not isinstance(native, _lib.Polynomial):
            raise ValueError(f"{path} holds a network; use `Network.read`")  # noqa: TRY004
        return cls._of(native)

    @property
    def values(self) -> tuple[int, int]:
        """What a variable is when it is off, and when it is on."""
        return (-1, 1) if self._native.is_spin else (0, 1)

    def objective(self, state: Any) -> float:
        """The objective of a result, a dict by label, or a value for each variable in order."""
        return self._native.evaluate(self._state(state).tolist())[0]

    def broken(self, state: Any) -> list[int]:
        """The numbers, from 1, of the clauses that a state breaks."""
        indices = self._native.evaluate(self._state(state).tolist())[1]
        return [index + 1 for index in indices]

    def save(self, path: Path, format: str | None = None) -> None:
        """Writes a CNF, WCNF, HUBO, LP or MPS file, or a QUBO, and warns of what had to change."""
        for note in self._native.write(path, format):
            warn(note)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.labels, self._native.parts()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.labels, self._native = state[0], _native(*state[1])

    def __repr__(self) -> str:
        return f"<{self._native.describe()}>"

    def _search(self) -> _lib.Job:
        return self._native.search()


def _native(
    labels: Labels,
    is_spin: bool,
    maximize: bool,
    products: tuple[Any, ...] = ((), (), ()),
    clauses: tuple[Any, ...] = ((), (), ()),
    hard: Any = (),
) -> _lib.Polynomial:
    """Terms are three arrays: their weights, their lengths, and all their entries in turn."""
    return _lib.Polynomial(
        labels,
        is_spin,
        maximize,
        (
            _inputs.reals(products[0], "the coefficients"),
            *map(_inputs.indices, products[1:]),
        ),
        (np.array(clauses[0], np.uint64), *map(_inputs.indices, clauses[1:])),
        np.asarray(hard, bool),
    )


def _lengths(terms: list[Any]) -> Indices:
    return np.fromiter(map(len, terms), np.int64, len(terms))


def _literals(clauses: list[Any]) -> Indices:
    try:
        return np.fromiter(map(operator.index, chain.from_iterable(clauses)), np.int64)
    except OverflowError:
        limit = f"the limit of {_lib.MOST_VARIABLES} variables"
        raise ValueError(f"a literal is past {limit}") from None


def _is_spin(values: object, vartype: Any) -> bool:
    if values not in (None, "binary", "spin"):
        raise ValueError(f'`values` must be "binary" or "spin", not {values!r}')
    stated = None if vartype is None else vartype.name.lower()
    if values and stated and values != stated:
        raise ValueError(f"the model's vartype is {vartype.name}; leave `values` out")
    return (values or stated) == "spin"


def _numbered(factors: list[Any]) -> tuple[range, Indices] | None:
    """The labels and each factor's place, if they are whole numbers with no gap. Those need no hashing."""
    if set(map(type, factors)) != {int}:
        return None
    labels = range(min(factors), max(factors) + 1)
    if labels.start < 0 or labels.stop > len(factors) + 1:
        return None
    places = np.array(factors, np.int64) - labels.start
    return (labels, places) if np.bincount(places).all() else None


def _labels_in(factors: list[Any]) -> Labels:
    """Sorted if they can be, and in any case in an order that no hash decides."""
    try:
        return _inputs.tidy(sorted(set(factors)))
    except TypeError:
        return sorted(set(factors), key=repr)


def _clause_weights(weights: list[Any]) -> tuple[list[int], list[bool]]:
    """Each clause's whole weight, which is 0 if it is hard, and whether it is."""
    whole = {None: 0}
    for weight in dict.fromkeys(weights).keys() - {None}:
        if not 0 <= weight <= LARGEST_WEIGHT or weight != int(weight):
            raise ValueError(
                f"clause {weights.index(weight) + 1} has the weight {weight}; "
                f"give None for a hard clause, or a whole number from 0 to {LARGEST_WEIGHT}"
            )
        whole[weight] = int(weight)
    return list(map(whole.__getitem__, weights)), [each is None for each in weights]
