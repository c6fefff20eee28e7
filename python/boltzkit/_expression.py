"""Linear and quadratic expressions over a model's variables, written with operators."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from typing import NoReturn, TypeAlias

Linear: TypeAlias = list[tuple[int, float]]
Products: TypeAlias = list[tuple[int, int, float]]
Polynomial: TypeAlias = tuple[float, Linear, Products]


class Expression:
    """Made from a `Model`'s variables with `+`, `-`, `*`, `/` and `** 2`.

    Comparing it with `<=`, `>=` or `==` gives a constraint.
    """

    __slots__ = ("_model", "_parts", "_polynomial")

    def __init__(
        self,
        model: object,
        polynomial: Polynomial | None = None,
        parts: tuple[tuple[float, Expression], ...] = (),
    ) -> None:
        # A sum only points at its parts, so that `sum()` over n terms takes linear time.
        self._model, self._polynomial, self._parts = model, polynomial, parts

    def _expanded(self) -> Polynomial:
        # An expression that is used twice is visited once, after all that use it.
        uses: dict[int, int] = {}
        stack = [self]
        while stack:
            for _, part in stack.pop()._parts:
                uses[id(part)] = uses.get(id(part), 0) + 1
                if uses[id(part)] == 1:
                    stack.append(part)
        constant, factors, stack = 0.0, {id(self): 1.0}, [self]
        linear: Linear = []
        products: Products = []
        while stack:
            node = stack.pop()
            factor = factors.pop(id(node))
            if node._polynomial:
                constant += factor * node._polynomial[0]
                linear += [(i, factor * a) for i, a in node._polynomial[1]]
                products += [(i, j, factor * a) for i, j, a in node._polynomial[2]]
            for scale, part in node._parts:
                factors[id(part)] = factors.get(id(part), 0.0) + factor * scale
                uses[id(part)] -= 1
                if not uses[id(part)]:
                    stack.append(part)
        return constant, linear, products

    def _of_model(self, model: object) -> Expression:
        if self._model is not model:
            raise ValueError(
                "this uses another model's variables; use those of one model"
            )
        return self

    def _plus(self, own: float, other: object, factor: float) -> Expression:
        if isinstance(other, Expression):
            parts = (own, self), (factor, other._of_model(self._model))
            return Expression(self._model, None, parts)
        if isinstance(other, Real):
            return Expression(
                self._model, (factor * float(other), [], []), ((own, self),)
            )
        return NotImplemented  # type: ignore[no-any-return]

    def __add__(self, other: Expression | float) -> Expression:
        return self._plus(1, other, 1)

    def __sub__(self, other: Expression | float) -> Expression:
        return self._plus(1, other, -1)

    def __rsub__(self, other: float) -> Expression:
        return self._plus(-1, other, 1)

    def __neg__(self) -> Expression:
        return self * -1

    def __pos__(self) -> Expression:
        return self

    def __truediv__(self, other: float) -> Expression:
        return self * (1 / other)

    def __mul__(self, other: Expression | float) -> Expression:
        if isinstance(other, Real):
            return Expression(self._model, None, ((float(other), self),))
        if not isinstance(other, Expression):
            return NotImplemented
        (a, left, high), (b, right, higher) = (
            self._expanded(),
            other._of_model(self._model)._expanded(),
        )
        if high or higher:
            raise ValueError(
                "a product has at most two variables; give one of its parts a variable of its own"
            )
        linear = [(i, x * b) for i, x in left if b] + [
            (j, y * a) for j, y in right if a
        ]
        products = [(i, j, x * y) for i, x in left for j, y in right]
        return Expression(self._model, (a * b, linear, products))

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, power: int) -> Expression:
        if power not in (1, 2):
            raise ValueError(f"the power must be 1 or 2, not {power}")
        return self if power == 1 else self * self

    def between(self, low: float, high: float) -> Constraint:
        """The constraint `low <= self <= high`."""
        return Constraint(self, float(low), float(high))

    def _compared(self, other: object, below: float, above: float) -> Constraint:
        if isinstance(other, Expression):
            return Constraint(self - other, 0.0 - below, above)
        if isinstance(other, Real):
            limit = float(other)
            return Constraint(
                self, -math.inf if below else limit, math.inf if above else limit
            )
        return NotImplemented  # type: ignore[no-any-return]

    def __le__(self, other: Expression | float) -> Constraint:
        return self._compared(other, math.inf, 0)

    def __ge__(self, other: Expression | float) -> Constraint:
        return self._compared(other, 0, math.inf)

    def __eq__(self, other: Expression | float) -> Constraint:  # type: ignore[override]
        return self._compared(other, 0, 0)

    def _refuse(self, other: object) -> NoReturn:
        raise TypeError(
            "a constraint takes `<=`, `>=` or `==`; for whole numbers, `x < 3` is `x <= 2`"
        )

    __lt__ = __gt__ = __ne__ = _refuse
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        _, linear, products = self._expanded()
        return f"<Expression of {len(linear) + len(products)} term(s)>"


@dataclass(frozen=True, eq=False)
class Constraint:
    """`low <= expression <= high`, for `Model.subject_to`."""

    expression: Expression
    low: float
    high: float

    def __bool__(self) -> bool:
        # Python would otherwise drop the first half of `1 <= x <= 2` without a word.
        raise TypeError(
            "a constraint is neither true nor false; for `low <= x <= high`, write `x.between(low, high)`"
        )
