"""The scikit-learn imputer, which fills the gaps of a table from Boltzmann machines."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import base
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from boltzkit import _data, _frames, _inputs, _lib
from boltzkit._types import Reals
from boltzkit._watch import interruptible, watched

# A column with more words than this is a text or an id, and gets its commonest word.
MOST_WORDS = 200
# Codes of equal length sort as their numbers do, so the units come in the order of the words.
FIRST_CODE = 1000


@dataclass
class _Column:
    """How one column becomes numbers, and how its gaps are filled from their means."""

    words: list[Any] | None
    is_ordered: bool
    is_bit: bool
    is_learned: bool
    fallback: Any

    @classmethod
    def of(cls, cells: Any) -> _Column:
        if (numbers := _numbers(cells)) is not None:
            known = numbers[~np.isnan(numbers)]
            is_bit = bool(np.isin(known, (0, 1)).all())
            mean = known.mean() if known.size else 0.0
            fallback = float(round(mean) if is_bit else mean)
            return cls(None, True, is_bit, np.unique(known).size > 1, fallback)
        counts: dict[Any, int] = {}
        for word in np.asarray(cells, object)[~_missing(cells)]:
            counts[word] = counts.get(word, 0) + 1
        is_ordered = bool(getattr(cells.dtype, "ordered", False))
        words = list(cells.dtype.categories) if is_ordered else list(counts)
        is_learned = 1 < len(counts) <= MOST_WORDS
        commonest = max(counts, key=counts.__getitem__, default=None)
        return cls(words, is_ordered or len(words) < 3, False, is_learned, commonest)

    @property
    def units(self) -> int:
        return 1 if self.is_ordered or self.words is None else len(self.words)

    def codes(self, cells: Any) -> Reals:
        """NaN stands for a gap, and for a word that was not learned."""
        if self.words is None:
            if (numbers := _numbers(cells)) is None:
                raise ValueError("a column that held numbers in `fit` now holds words")
            return numbers
        places = {word: FIRST_CODE + at for at, word in enumerate(self.words)}
        return np.array([places.get(cell, np.nan) for cell in cells], np.float64)

    def filling(self, means: Reals) -> NDArray[Any]:
        if self.words is None:
            return np.rint(means[:, 0]) if self.is_bit else means[:, 0]
        places = (
            np.rint(means[:, 0]) - FIRST_CODE if self.is_ordered else means.argmax(1)
        )
        return np.fromiter(self.words, object)[places.astype(np.intp)]


def _missing(cells: Any) -> NDArray[np.bool_]:
    if _inputs.is_pandas(cells) or hasattr(cells, "isna"):
        return np.asarray(cells.isna())
    if cells.dtype != object:
        return np.asarray(cells != cells)  # noqa: PLR0124
    return np.array([cell is None or cell != cell for cell in cells], bool)  # noqa: PLR0124


def _numbers(cells: Any) -> Reals | None:
    """A column as floats, unless it holds words, booleans or categories."""
    if cells.dtype.kind in "iuf":
        is_series = hasattr(cells, "to_numpy")
        numbers = cells.to_numpy(np.float64, na_value=np.nan) if is_series else cells
    elif cells.dtype == object:
        missing, objects = _missing(cells), np.asarray(cells)
        known = objects[~missing]
        if not all(isinstance(cell, int | float | np.number) for cell in known) or any(
            isinstance(cell, bool) for cell in known
        ):
            return None
        numbers = np.where(missing, np.nan, objects)
    else:
        return None
    if np.isinf(numbers := np.asarray(numbers, np.float64)).any():
        raise ValueError("the table holds infinity; write NaN for a gap")
    return numbers


class Imputer(base.OneToOneFeatureMixin, base.TransformerMixin, base.BaseEstimator):
    """Fills the gaps of a table, whose columns may hold numbers, words, booleans and categories.

    A gap is NaN or None. A number gets its mean given the rest of its row, and any other cell
    its likeliest value. A data frame comes back as a data frame.

    It blends a machine that links every pair of columns with mixtures that have a hidden
    category. The blend is the one that best fills some known cells when those are hidden.

    Args:
        n_jobs: Threads; by default one for each core.
        random_state: Repeats the fit.

    Attributes:
        networks_: The machines, the fully visible one first.
        weights_: For each machine and each column that was learned, its share in the filling.
    """

    def __init__(self, *, n_jobs: int | None = None, random_state: Any = 0) -> None:
        self.n_jobs, self.random_state = n_jobs, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _table(self, X: Any, reset: bool) -> tuple[Any, list[Any]]:
        if _inputs.is_pandas(X) and X.size:
            validate_data(self, X, skip_check_array=True, reset=reset)
            return X, [series for _, series in X.items()]
        if isinstance(X, list) and X and isinstance(X[0], list | tuple):
            X = _frames.matrix(X)
        X = validate_data(self, X, dtype=None, ensure_all_finite=False, reset=reset)
        return X, list(X.T)

    def _codes(self, columns: list[Any]) -> Reals:
        pairs = zip(self._columns, columns, strict=True)
        learned = [column.codes(cells) for column, cells in pairs if column.is_learned]
        return np.column_stack(learned) if learned else np.empty((len(columns[0]), 0))

    @property
    def _learned(self) -> list[_Column]:
        return [column for column in self._columns if column.is_learned]

    @property
    def _threads(self) -> int | None:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else None

    def _learn(self, codes: Reals, seed: int) -> None:
        kinds = [column.is_ordered for column in self._learned]
        names = [str(at) for at in range(len(kinds))]
        reading: Any = {
            "ordered": [
                name
                for name, is_ordered, own in zip(names, kinds, codes.T, strict=True)
                if is_ordered and np.unique(own[~np.isnan(own)]).size <= 3
            ],
            "categorical": [
                name
                for name, is_ordered in zip(names, kinds, strict=True)
                if not is_ordered
            ],
        }
        with warnings.catch_warnings(action="ignore"):
            rows = _data.rows(codes, reading)

        def keep(parts: tuple[list[_lib.Network], list[list[float]]]) -> None:
            self.networks_ = list(map(rows.network, parts[0]))
            self.weights_ = np.array(parts[1])

        watched(
            partial(_lib.fit_imputer, rows.native, seed, self._threads), keep, False
        )

    def _means(self, codes: Reals) -> Reals:
        """Each unit's mean or probability, given the known cells of its row."""
        with warnings.catch_warnings(action="ignore"):
            rows = _data.rows(codes, None, self.networks_[0], are_cues=True).native
        parts = [own._native for own in self.networks_], self.weights_.tolist()
        return watched(
            partial(_lib.imputed_means, *parts, rows, self._threads), np.asarray, False
        )

    @interruptible
    def fit(self, X: Any, y: None = None) -> Self:
        """Learns the table `X`, gaps and all."""
        _, columns = self._table(X, reset=True)
        self._columns = list(map(_Column.of, columns))
        seed = int(check_random_state(self.random_state).randint(2**31))
        codes = self._codes(columns)
        # An interrupted fit must not leave the last table's machines beside this one's columns.
        self.__dict__.pop("networks_", None)
        if codes.size:
            self._learn(codes, seed)
        else:
            self.networks_, self.weights_ = [], np.empty((0, codes.shape[1]))
        return self

    @interruptible
    def transform(self, X: Any) -> Any:
        """A copy of `X` with its gaps filled."""
        check_is_fitted(self, "networks_")
        table, columns = self._table(X, reset=False)
        gaps = np.column_stack(list(map(_missing, columns)))
        rows = gaps.any(axis=1)
        codes, units = (
            self._codes(columns)[rows],
            [column.units for column in self._learned],
        )
        means = self._means(codes) if codes.size else np.zeros((len(codes), sum(units)))
        parts = iter(np.split(means, np.cumsum(units)[:-1], axis=1))
        is_frame = _inputs.is_pandas(table)
        filled = (
            table.copy()
            if is_frame or table.dtype.kind not in "iub"
            else table.astype(np.float64)
        )
        for at, (column, own) in enumerate(zip(self._columns, gaps.T, strict=True)):
            values = (
                column.filling(next(parts)[own[rows]])
                if column.is_learned
                else column.fallback
            )
            if own.any() and is_frame:
                filled.isetitem(at, _filled_series(columns[at], own, values))
            elif own.any():
                filled[own, at] = values
        return filled


def _filled_series(series: Any, gaps: NDArray[np.bool_], values: Any) -> Any:
    """The series keeps its type, so whole numbers stay whole."""
    cells = series.to_numpy(object, copy=True)
    cells[gaps] = np.rint(values) if series.dtype.kind in "iu" else values
    filled = type(series)(cells, index=series.index).infer_objects()
    if series.dtype.kind == "f" and filled.dtype.kind == "f":
        return filled.astype(series.dtype)
    return _frames.with_type(filled, series.dtype)
