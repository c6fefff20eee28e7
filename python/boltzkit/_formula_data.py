"""A table in any of its Python forms, as the lists of a formula."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from boltzkit import _lib
from boltzkit._types import Columns, Reals
from boltzkit._watch import warn


def columns_of(data: Any) -> Columns:
    """Each column's heading, with its numbers or with why it has none."""
    if data is None:
        return []
    if isinstance(data, str | os.PathLike):
        columns, notes = _lib.read_columns(data)
        for note in notes:
            warn(note)
        return columns
    if hasattr(data, "items") and getattr(data, "ndim", 2) == 2:
        pairs = list(data.items())
    elif names := getattr(getattr(data, "dtype", None), "names", None):
        pairs = [(name, data[name]) for name in names]
    elif hasattr(data, "columns"):
        pairs = [(name, data[name]) for name in data.columns]
    elif np.ndim(data) == 2:
        pairs = list(enumerate(np.transpose(data)))
    else:
        raise TypeError(
            "`data` must be a dict of lists, a data frame, an array of rows or a file's "
            f"path, not {type(data).__name__}"
        )
    return [
        (heading if isinstance(heading, str) else "", _numbers(cells))
        for heading, cells in pairs
    ]


def _numbers(cells: Any) -> Reals | str:
    # NumPy would turn dates and complex numbers into reals without a word.
    if getattr(getattr(cells, "dtype", None), "kind", "") in ("c", "m", "M"):
        return f"it holds {cells.dtype}; convert it to real numbers"
    try:
        if hasattr(cells, "isna"):
            cells = cells.to_numpy(dtype=float, na_value=np.nan)
        numbers: Reals = np.array(
            np.ma.filled(np.ma.asarray(cells, dtype=float), np.nan)
        )
    except (TypeError, ValueError) as error:
        return f"it does not hold only numbers ({error})"
    if numbers.ndim != 1:
        return f"it has the shape {numbers.shape}; give one list of numbers"
    if np.isinf(numbers).any():
        return f"row {np.isinf(numbers).argmax() + 1} is infinite; replace it, or make it NaN"
    return numbers
