"""The schedule arguments of dwave-samplers, as the library's options."""

from __future__ import annotations

from dataclasses import dataclass, replace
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
class BetaSchedule:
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


def schedule(
    kind: str,
    ends: Any,
    listed: Any,
    sweeps: int | None,
    sweeps_per_beta: int,
    is_timed: bool,
) -> BetaSchedule:
    """With a time limit alone, the schedule fills the time."""
    sweeps_per_beta = count("num_sweeps_per_beta", sweeps_per_beta, 1)
    sweeps = None if sweeps is None else count("num_sweeps", sweeps, 0)
    if ends is not None and (ends := _betas("beta_range", ends)).size != 2:
        raise ValueError(
            "`beta_range` must be two numbers: the first beta and the last"
        )
    if kind == "custom":
        return _custom(ends, listed, sweeps, sweeps_per_beta)
    if kind not in COOLINGS:
        raise ValueError(
            f'`beta_schedule_type` must be "geometric", "linear" or "custom", not {kind!r}'
        )
    if listed is not None:
        raise ValueError('`beta_schedule` needs beta_schedule_type="custom"')
    steps, rest = divmod(DEFAULT_SWEEPS if sweeps is None else sweeps, sweeps_per_beta)
    if rest:
        raise ValueError("`num_sweeps` must be a multiple of `num_sweeps_per_beta`")
    keywords: Record = {
        "sweeps": None if is_timed and sweeps is None else steps * sweeps_per_beta
    }
    if ends is None:
        return BetaSchedule({**keywords, "cooling": COOLINGS[kind]})
    first, last = ends.tolist()
    if steps == 1 or first == last:
        # The range is not constant just because there is time for only its last beta.
        return replace(_stepped(keywords, ends[1:]), is_constant=first == last)
    if kind == "geometric" and not (first and last):
        raise ValueError(
            'a geometric `beta_range` cannot hold 0; use beta_schedule_type="linear"'
        )
    if sweeps_per_beta == 1 and LEAST_BETA < first < last < np.inf:
        return BetaSchedule(
            {**keywords, "cooling": COOLINGS[kind], "hot": 1 / first, "cold": 1 / last}
        )
    if steps > MOST_BETAS or np.inf in (first, last):
        raise ValueError(
            f"this `beta_range` must be finite, with at most {MOST_BETAS} betas"
        )
    spaced = np.geomspace if kind == "geometric" else np.linspace
    return _stepped(keywords, spaced(first, last, max(steps, 2)))


def _betas(name: str, values: Any) -> Reals:
    betas = _inputs.reals(values, f"`{name}`")
    if betas.ndim != 1 or not (betas >= 0).all():
        raise ValueError(f"`{name}` must be a list of numbers that are 0 or more")
    return betas


def _custom(
    ends: Reals | None, listed: Any, sweeps: int | None, sweeps_per_beta: int
) -> BetaSchedule:
    if listed is None:
        raise ValueError('beta_schedule_type="custom" needs a `beta_schedule`')
    betas = _betas("beta_schedule", listed)
    if sweeps not in (None, len(betas) * sweeps_per_beta):
        raise ValueError(
            f"`num_sweeps` must be None or {len(betas) * sweeps_per_beta} for this `beta_schedule`"
        )
    if ends is not None and ends.tolist() != [*betas[:1], *betas[-1:]]:
        raise ValueError(
            "`beta_range` must be None, or the two ends of `beta_schedule`"
        )
    return _stepped({"sweeps": len(betas) * sweeps_per_beta}, betas)


def _stepped(keywords: Record, betas: Reals) -> BetaSchedule:
    return BetaSchedule(
        keywords, 1 / np.maximum(betas, LEAST_BETA), bool((betas == betas[:1]).all())
    )
