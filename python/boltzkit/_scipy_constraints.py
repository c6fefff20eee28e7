"""SciPy's ways to state a function's constraints, as limits on the values of one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from boltzkit import _inputs
from boltzkit._types import Limits, Reals


def listed(constraints: Any) -> list[Any]:
    """One constraint may stand alone."""
    is_one = isinstance(constraints, str | Mapping) or not np.iterable(constraints)
    return [] if constraints is None else [constraints] if is_one else list(constraints)


def _sides(constraint: Any) -> tuple[Callable[[Reals], Any], Any, Any, Any]:
    """A constraint's function, its two limits, and `keep_feasible`."""
    if isinstance(constraint, Mapping):
        kind, args = str(constraint.get("type")).lower(), constraint.get("args", ())
        if kind not in ("eq", "ineq") or "fun" not in constraint:
            raise ValueError(
                'a constraint\'s dict needs "fun", and a "type" of "eq" or "ineq"'
            )
        high = 0 if kind == "eq" else np.inf
        return lambda x: constraint["fun"](x, *args), 0, high, False
    if hasattr(constraint, "lb"):
        ends = constraint.lb, constraint.ub, getattr(constraint, "keep_feasible", False)
        if hasattr(constraint, "A"):
            return lambda x: constraint.A @ x, *ends
        return getattr(constraint, "fun", lambda x: x), *ends
    raise TypeError(
        "a function's constraint is a `NonlinearConstraint`, a `LinearConstraint`, `Bounds` or "
        f"a dict as in SciPy, not {constraint!r}; text is for a formula"
    )


def limits_of(constraints: list[Any], point: Reals) -> Limits:
    """Each constraint is called once at `point`, to count its values."""
    sides = [_sides(constraint) for constraint in constraints]

    def each(x: Reals) -> list[Reals]:
        return [
            _inputs.reals(call(x.copy()), "a constraint's values").ravel()
            for call, *_ in sides
        ]

    limits = []
    for number, ((_, *ends), values) in enumerate(zip(sides, each(point), strict=True)):
        lows, highs, kept = (np.broadcast_to(end, len(values)).tolist() for end in ends)
        for at, (low, high, keep) in enumerate(zip(lows, highs, kept, strict=True)):
            name = f"constraints[{number}]" + (f"[{at}]" if len(values) > 1 else "")
            limits.append((name, low, high, bool(keep)))

    def measure(x: Reals) -> Reals:
        values = np.concatenate(each(x))
        if len(values) != len(limits):
            raise ValueError(
                f"the constraints gave {len(limits)} value(s) at first, and now {len(values)}"
            )
        return values

    return limits, measure
