"""SciPy's callbacks, iterations and test of convergence, over a search that has no generations."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from boltzkit._types import Reals, Record

OnBest: TypeAlias = Callable[[Reals, float], object]
OnIteration: TypeAlias = Callable[[Reals, float, bool, int], str | None]
Listeners: TypeAlias = tuple[OnBest | None, tuple[int, OnIteration] | None]

# SciPy's default.
_TOL = 0.01


class Iterations:
    """Follows a search an iteration at a time, and says when it must end."""

    def __init__(
        self,
        given: Record,
        callback: Callable[[Any], object] | None,
        limits: tuple[float, float],
        patience: float,
    ) -> None:
        self._tol, self._atol = given.get("tol", _TOL), given.get("atol", 0)
        self._is_printed, self._callback = bool(given.get("disp")), callback
        self._least, self._most = limits
        self._patience = patience
        # The best value and the iteration at the last gain that passed the tolerances.
        self._level, self._gained_at = math.nan, 0
        self._last = math.nan
        self.count = 0
        self.ran_out = False

    def __call__(self, x: Reals, fun: float, feasible: bool, nfev: int) -> str | None:
        self.count += 1
        gain = abs(fun - self._level)
        if not (feasible and gain <= self._atol + self._tol * abs(fun)):
            self._level, self._gained_at = fun if feasible else math.nan, self.count
        if self._tell(x, fun, feasible, nfev, self._convergence()):
            return "interrupted"
        has_settled = self._convergence() > 1 and self.count >= self._least
        self.ran_out = self.count >= self._most and self._convergence() <= 1
        return "stalled" if has_settled or self.count >= self._most else None

    def _convergence(self) -> float:
        """Passes 1 once the search has gone as long without a gain as it took to get there."""
        return (self.count - self._gained_at) / max(self._gained_at, self._patience)

    def finish(self, minimum: Any) -> None:
        """Tells of the last, partial iteration, if it found a better point."""
        is_open = minimum.stop != "interrupted" and self.count < self._most
        if is_open and minimum.fun != self._last:
            self.count += 1
            convergence = math.inf if minimum.stop == "proved" else self._convergence()
            self._tell(
                minimum.x.copy(),
                minimum.fun,
                minimum.feasible,
                minimum.nfev,
                convergence,
            )
        self.count = int(min(self.count, self._most))

    def _tell(
        self, x: Reals, fun: float, feasible: bool, nfev: int, convergence: float
    ) -> bool:
        self._last = fun
        if self._is_printed:
            print(f"iteration {self.count}: f(x) = {fun}")
        if self._callback is None:
            return False
        # A program that has not imported SciPy's class cannot ask for it, and need not wait for it.
        kind = getattr(sys.modules.get("scipy.optimize"), "OptimizeResult", _Fields)
        fields = kind(
            x=x,
            fun=fun,
            nfev=nfev,
            nit=self.count,
            message="in progress",
            success=feasible,
            population=np.array([x]),
            population_energies=np.array([fun]),
            convergence=convergence,
        )
        return _asks_to_stop(self._callback, fields)


class _Fields(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


def split_callback(
    callback: Callable[..., object] | None,
) -> tuple[OnBest | None, Callable[[Any], object] | None]:
    """The callback as one that hears of each new best point, or else of each iteration."""
    if callback is None:
        return None, None
    signature = signature_of(callback)
    names = list(signature.parameters)
    if names == ["intermediate_result"]:
        return None, lambda fields: callback(intermediate_result=fields)
    if names[1:2] == ["convergence"]:
        if takes(signature, 2):
            return None, lambda fields: callback(fields.x, fields.convergence)
        return None, lambda fields: callback(fields.x, convergence=fields.convergence)
    count = next((count for count in (3, 2) if takes(signature, count)), 1)
    return lambda x, fun: _asks_to_stop(callback, *(x, fun, 0)[:count]), None


def _asks_to_stop(callback: Callable[..., object], *arguments: object) -> bool:
    try:
        return bool(callback(*arguments))
    except StopIteration:
        return True


def signature_of(function: Callable[..., object]) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except ValueError:
        return inspect.signature(lambda x: None)


def takes(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True
