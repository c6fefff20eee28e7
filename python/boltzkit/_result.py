"""What all results share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar, dataclass_transform

import numpy as np

from boltzkit._help import with_fields
from boltzkit._job import OfJob
from boltzkit._report import Reported
from boltzkit._types import Schedule, Status, Stop, TracePoint

Class = TypeVar("Class")

MOST_SHOWN = 12


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
def result(kind: type[Class]) -> type[Class]:
    """Declares the fields. `Summarized` has the methods, since generating them slows the import."""
    kind = dataclass(init=False, eq=False, repr=False, match_args=False)(kind)
    return with_fields(kind)


def number(value: object) -> str:
    """A number without the noise in its last digits."""
    return f"{value:.14g}" if isinstance(value, float | np.floating) else str(value)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listing(values: Iterable[object], count: int) -> str:
    """The first few values on one line."""
    shown = " ".join(map(number, islice(values, MOST_SHOWN)))
    return shown + (f" … ({count} in all)" if count > MOST_SHOWN else "")


def by_label(labels: Iterable[object], values: Iterable[object], count: int) -> str:
    pairs = zip(labels, values, strict=True)
    return listing((f"{label}={number(value)}" for label, value in pairs), count)


class Summarized:
    """Never changes, and prints as its name and then a fact to a line."""

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def _summary(self) -> dict[str, object]:
        raise NotImplementedError

    def __repr__(self) -> str:
        facts = {
            name: fact for name, fact in self._summary().items() if fact is not None
        }
        width = max(map(len, facts))
        lines = (f"  {name:{width}}  {number(fact)}" for name, fact in facts.items())
        return "\n".join([type(self).__name__, *lines])


@result
class Result(Summarized, Reported):
    """How a run ended. Every result prints a summary, draws itself, and pickles."""

    stop: Stop
    """Why the run ended."""
    message: str
    """The same in a sentence."""
    seconds: float
    """How long it took."""
    seed: int
    """The seed that repeats it."""

    def _summary(self) -> dict[str, object]:
        seconds = f"{self.seconds:.3f}"
        return {"stopped": self.message, "seconds": seconds, "seed": self.seed}


@result
class SearchResult(Result, OfJob):
    """What every search tells, whatever the kind of model."""

    status: Status
    """Whether the answer is proved "optimal" or is just "feasible". If none is feasible, it is
    "infeasible" where that is proved, and else "unknown". It is "unbounded" if it is proved that the
    objective improves without end."""
    objective: float
    """The best objective, rescored from the model and in its own sign."""
    feasible: bool
    """Whether every constraint holds. If not, the answer is the one that came nearest."""
    updates: int
    """The moves that were tried."""
    schedule: Schedule | None
    """The temperatures, if anything was annealed on one schedule."""
    trace: list[TracePoint]
    """The course of the first chain."""


def pairs(answers: tuple[Any, Any, Any]) -> list[tuple[float, Any]]:
    """The objective and the state of each answer, from their columns."""
    return list(zip(answers[0].tolist(), answers[2], strict=True))
