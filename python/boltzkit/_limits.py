"""SciPy's ways to state a function's constraints, as limits on the values of one function."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from boltzkit import _inputs
from boltzkit._types import Reals

Limits: TypeAlias = tuple[list[tuple[str, float, float]], Callable[[Reals], Reals]]


def listed(constraints: Any) -> list[Any]:
    """One constraint may stand alone."""
    is_one = isinstance(constraints, str | Mapping) or not np.iterable(constraints)
    return [] if constraints is None else [constraints] if is_one else list(constraints)


def _sides(constraint: Any) -> tuple[Callable[[Reals], Any], Any, Any]:
    if isinstance(constraint, Mapping):
        kind, args = str(constraint.get("type")).lower(), constraint.get("args", ())
        if kind not in ("eq", "ineq") or "fun" not in constraint:
            raise ValueError(
                'a constraint\'s dict needs "fun", and a "type" of "eq" or "ineq"'
            )
        return lambda x: constraint["fun"](x, *args), 0, 0 if kind == "eq" else np.inf
    if hasattr(constraint, "fun"):
        return constraint.fun, constraint.lb, constraint.ub
    if hasattr(constraint, "A"):
        return lambda x: constraint.A @ x, constraint.lb, constraint.ub
    raise TypeError(
        "a function's constraint is a `NonlinearConstraint`, a `LinearConstraint` or a dict "
        f"as in SciPy, not {constraint!r}; text is for a formula"
    )


def limits_of(constraints: list[Any], point: Reals) -> Limits:
    """Each constraint is called once at `point`, to count its values."""
    sides = [_sides(constraint) for constraint in constraints]

    def each(x: Reals) -> list[Reals]:
        return [
            _inputs.reals(call(x.copy()), "a constraint's values").ravel()
            for call, _, _ in sides
        ]

    limits = []
    for number, ((_, *ends), values) in enumerate(zip(sides, each(point), strict=True)):
        lows, highs = (np.broadcast_to(end, len(values)).tolist() for end in ends)
        for at, (low, high) in enumerate(zip(lows, highs, strict=True)):
            name = f"constraints[{number}]" + (f"[{at}]" if len(values) > 1 else "")
            limits.append((name, low, high))

    def measure(x: Reals) -> Reals:
        values = np.concatenate(each(x))
        if len(values) != len(limits):
            raise ValueError(
                f"the constraints gave {len(limits)} value(s) at first, and now {len(values)}"
            )
        return values

    return limits, measure
