"""Arrays, data frames and files, as rows to learn from."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from boltzkit import _inputs, _lib
from boltzkit._network import Network
from boltzkit._types import Bits, Labels

UNKNOWN = 2


class Rows(NamedTuple):
    native: _lib.Data
    labels: Labels

    def names(self, labels: Any) -> list[str]:
        """The library's names for a label, or for several. It checks those that are not columns."""
        names = dict(zip(self.labels, map(str, self.native.labels()), strict=True))
        is_one = isinstance(labels, Hashable) and labels in names
        several = (
            [labels]
            if is_one or isinstance(labels, str) or not isinstance(labels, Iterable)
            else labels
        )
        return [names.get(label, str(label)) for label in several]

    def network(self, native: _lib.Network) -> Network:
        """A network that was learned from these rows, with their labels."""
        plain, own = Network._of(native), iter(self.labels)
        hidden = set(plain.hidden)
        return Network._of(
            native,
            _inputs.tidy(
                name if name in hidden else next(own) for name in plain.labels
            ),
        )


def rows(
    source: Any,
    reading: Mapping[str, object] | None,
    like: Rows | Network | None = None,
    *,
    counts: Any = None,
    are_cues: bool = False,
) -> Rows:
    """The rows of `source`, with the columns of `like` if that is given."""
    labels = like.visible if isinstance(like, Network) else like and like.labels
    model = like._native if isinstance(like, Network) else like and like.native
    is_file = isinstance(source, str | os.PathLike)
    if is_file or (
        hasattr(source, "to_csv") and _needs_reading(source, reading, labels)
    ):
        if counts is not None:
            raise ValueError(
                '`counts` is for rows of 0 and 1; name a column with reading={"weights": …}'
            )
        try:
            read = _read(source, reading or {}, model, are_cues)
        except ValueError as error:
            if " --" in str(error):
                error.add_note(
                    'These are keys of `reading`, as in reading={"threshold": "age=40"}.'
                )
            raise
        return Rows(read, read.labels() if labels is None else labels)
    if reading:
        raise ValueError("`reading` is for a file or a data frame; leave it out")
    columns = _inputs.distinct(source.columns) if _inputs.is_frame(source) else None
    cells, is_spin = _cells(source)
    if labels is None or model is None:
        labels = range(cells.shape[1]) if columns is None else columns
        model = _lib.Data(labels, is_spin)
    elif columns is not None and not (
        isinstance(columns, range) and len(columns) == len(labels)
    ):
        cells = _aligned(cells, columns, labels, are_cues)
    if cells.shape[1] != len(labels):
        raise ValueError(
            f"the rows have {cells.shape[1]} columns, but {len(labels)} are needed; "
            "give NaN for an unknown cell"
        )
    if counts is not None and (counts := _inputs.reals(counts, "`counts`")).shape != (
        len(cells),
    ):
        raise ValueError(
            f"`counts` must have one number for each of the {len(cells)} rows"
        )
    return Rows(_lib.Data.filled(model, cells, counts), labels)


def _needs_reading(frame: Any, reading: object, labels: Labels | None) -> bool:
    """Words, and columns that stand for several units, are for the reader of tables to encode."""
    if not _inputs.is_frame(frame):
        return False
    has_words = any(dtype.kind not in "biuf" for dtype in frame.dtypes)
    has_others = labels is not None and not set(labels).issuperset(frame.columns)
    return (
        bool(reading) or has_words or (has_others and isinstance(frame.columns[0], str))
    )


def _read(
    source: Any,
    reading: Mapping[str, object],
    like: _lib.Data | _lib.Network | None,
    are_cues: bool,
) -> _lib.Data:
    if isinstance(source, str | os.PathLike):
        return _lib.Data.read([source], reading, like, are_cues)
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:
        path = os.path.join(folder, "frame.csv")
        source.to_csv(path, index=False, na_rep="?")
        try:
            return _lib.Data.read([path], {"header": True, **reading}, like, are_cues)
        except ValueError as error:
            raise ValueError(str(error).replace(path, "the data frame")) from None


def _cells(source: Any) -> tuple[Bits, bool]:
    """Each cell as 0, 1 or unknown, and whether off was written as −1."""
    if _inputs.is_sparse(source):
        source = source.toarray()
    elif _inputs.is_frame(source) and hasattr(source, "isna"):
        source = source.to_numpy(float, na_value=np.nan)
    is_plain = type(source) is np.ndarray and source.dtype.kind in "biuf"
    values = source if is_plain else _inputs.reals(source, "the cells")
    if values.ndim not in (1, 2):
        raise ValueError(
            f"the data must be a matrix with a row for each case, not of shape {values.shape}"
        )
    values = np.atleast_2d(values)
    on, unknown, is_spin = values == 1, np.isnan(values), bool((values < 0).any())
    known = on | unknown | (values == (-1 if is_spin else 0))
    if not known.all():
        row, column = np.argwhere(~known)[0]
        raise ValueError(
            f"row {row}, column {column} is {values[row, column]}; "
            "use 0 and 1, or -1 and 1, with NaN for an unknown cell"
        )
    cells = on.astype(np.int8)
    cells[unknown] = UNKNOWN
    return cells, is_spin


def _aligned(cells: Bits, columns: Labels, labels: Labels, are_cues: bool) -> Bits:
    """The columns in the order of `labels`. Cues may leave some out."""
    places = _inputs.places(_inputs.index_of(labels), columns)
    if len(places) < len(labels) and not are_cues:
        missing = next(label for label in labels if label not in columns)
        raise ValueError(f"the data has no column {missing!r}")
    aligned = np.full((len(cells), len(labels)), UNKNOWN, np.int8)
    aligned[:, places] = cells
    return aligned
