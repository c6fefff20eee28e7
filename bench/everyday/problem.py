"""A problem over binary variables, stated once so that each modelling library can write it."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from bench.model import Indices

Terms = dict[int, float]
Product = tuple[int, int, float]


class Row(NamedTuple):
    terms: Terms
    low: float = -math.inf
    high: float = math.inf


class Square(NamedTuple):
    """weight * (terms + constant)^2"""

    weight: float
    terms: Terms
    constant: float = 0


class Score(NamedTuple):
    """An answer in the problem's own terms. It is feasible if nothing is broken."""

    value: float
    broken: int = 0


@dataclass(frozen=True)
class Problem:
    size: int
    # Works from the problem's data and not from the terms below, so that it checks them.
    score: Callable[[Indices], Score]
    costs: Terms = field(default_factory=dict)
    products: list[Product] = field(default_factory=list)
    squares: list[Square] = field(default_factory=list)
    constant: float = 0
    rows: list[Row] = field(default_factory=list)
    maximize: bool = False
    # Just enough: about the most that breaking one row by 1 can gain.
    penalty: float = 1
    # The answer of a method made for this problem, such as METIS.
    specialist: Callable[[], Indices] | None = None

    @property
    def sign(self) -> int:
        """The factor that makes a smaller value a better one."""
        return -1 if self.maximize else 1

    def rank(self, score: Score) -> tuple[int, float]:
        """Sorts the better answer first. Values that differ only by rounding tie."""
        return score.broken, round(self.sign * score.value, 9)

    def median(self, scores: Iterable[Score]) -> Score:
        """The worse of the middle two, if their number is even."""
        ranked = sorted(scores, key=self.rank)
        return ranked[len(ranked) // 2]

    def typical_cost(self) -> float:
        """The median size of the objective's coefficients, by which a user guesses temperatures."""
        factors = [*self.costs.values(), *(factor for *_, factor in self.products)]
        return float(statistics.median([abs(a) for a in factors if a] or [1]))


def terms(variables: Iterable[int], factors: Iterable[float]) -> Terms:
    return {int(i): float(a) for i, a in zip(variables, factors, strict=True)}


def count(
    variables: Iterable[int], low: float = -math.inf, high: float = math.inf
) -> Row:
    return Row({int(i): 1.0 for i in variables}, low, high)


def one_hot(groups: Indices) -> list[Row]:
    return [count(group, 1, 1) for group in groups]
