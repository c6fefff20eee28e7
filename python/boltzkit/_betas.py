"""The schedule arguments of dwave-samplers, as the library's options."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from boltzkit import _inputs
from boltzkit._types import Reals, Record

DEFAULT_SWEEPS = 1000
MOST_BETAS = 100_000_000
# The library's temperatures are finite. At this beta, as at 0, every flip is a matter of chance.
LEAST_BETA = 1e-300
# Betas that rise evenly are temperatures that fall hyperbolically.
COOLINGS = {"geometric": "geometric", "linear": "hyperbolic"}


@dataclass(frozen=True)
class Plan:
    """The library's keywords, and a list of temperatures where they do not state a curve."""

    keywords: Record
    temperatures: Reals | None = None
    is_constant: bool = False


def count(name: str, value: Any, least: int) -> int:
    if not isinstance(value, Integral):
        raise TypeError(f"`{name}` must be an integer, not {value!r}")
    if int(value) < least:
        raise ValueError(f"`{name}` must be {least} or more, not {value}")
    return int(value)


def plan(
    kind: str, ends: Any, listed: Any, sweeps: int | None, dwell: int, is_timed: bool
) -> Plan:
    """`dwell` is the sweeps at each beta. With a time limit alone, the schedule fills the time."""
    dwell = count("num_sweeps_per_beta", dwell, 1)
    sweeps = None if sweeps is None else count("num_sweeps", sweeps, 0)
    if ends is not None and (ends := _betas("beta_range", ends)).size != 2:
        raise ValueError(
            "`beta_range` must be two numbers: the first beta and the last"
        )
    if kind == "custom":
        return _custom(ends, listed, sweeps, dwell)
    if kind not in COOLINGS:
        raise ValueError(
            f'`beta_schedule_type` must be "geometric", "linear" or "custom", not {kind!r}'
        )
    if listed is not None:
        raise ValueError('`beta_schedule` needs beta_schedule_type="custom"')
    steps, rest = divmod(DEFAULT_SWEEPS if sweeps is None else sweeps, dwell)
    if rest:
        raise ValueError("`num_sweeps` must be a multiple of `num_sweeps_per_beta`")
    keywords: Record = {
        "sweeps": None if is_timed and sweeps is None else steps * dwell
    }
    if ends is None:
        return Plan({**keywords, "cooling": COOLINGS[kind]})
    first, last = ends.tolist()
    if steps == 1 or first == last:
        return _stepped(keywords, ends[1:])
    if kind == "geometric" and not (first and last):
        raise ValueError(
            'a geometric `beta_range` cannot hold 0; use beta_schedule_type="linear"'
        )
    if dwell == 1 and LEAST_BETA < first < last < np.inf:
        return Plan(
            {**keywords, "cooling": COOLINGS[kind], "hot": 1 / first, "cold": 1 / last}
        )
    if steps > MOST_BETAS or np.inf in (first, last):
        raise ValueError(
            f"this `beta_range` must be finite, with at most {MOST_BETAS} betas"
        )
    spaced = np.geomspace if kind == "geometric" else np.linspace
    return _stepped(keywords, spaced(first, last, max(steps, 1)))


def _betas(name: str, values: Any) -> Reals:
    betas = _inputs.reals(values, f"`{name}`")
    if betas.ndim != 1 or not (betas >= 0).all():
        raise ValueError(f"`{name}` must be a list of numbers that are 0 or more")
    return betas


def _custom(ends: Reals | None, listed: Any, sweeps: int | None, dwell: int) -> Plan:
    if listed is None:
        raise ValueError('beta_schedule_type="custom" needs a `beta_schedule`')
    betas = _betas("beta_schedule", listed)
    if sweeps not in (None, len(betas) * dwell):
        raise ValueError(
            f"`num_sweeps` must be None or {len(betas) * dwell} for this `beta_schedule`"
        )
    if ends is not None and ends.tolist() != [*betas[:1], *betas[-1:]]:
        raise ValueError(
            "`beta_range` must be None, or the two ends of `beta_schedule`"
        )
    return _stepped({"sweeps": len(betas) * dwell}, betas)


def _stepped(keywords: Record, betas: Reals) -> Plan:
    return Plan(
        keywords, 1 / np.maximum(betas, LEAST_BETA), bool((betas == betas[:1]).all())
    )
