"""Simulated annealing of the user's own Python states."""

from __future__ import annotations

import operator
import reprlib
from collections.abc import Callable
from copy import deepcopy
from typing import TYPE_CHECKING, Any, Generic, TypeVar, Unpack

import numpy as np

from boltzkit import _lib
from boltzkit._help import with_options
from boltzkit._job import Job, run
from boltzkit._result import SearchResult, pairs, result
from boltzkit._types import Progress, Record, Request
from boltzkit._watch import interruptible, warn

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from random import Random

    from boltzkit._options import AnnealOptions

State = TypeVar("State")

_ATOMS = frozenset({bool, int, float, complex, str, bytes, type(None)})


@result
class Annealed(SearchResult, Generic[State]):
    """What `anneal` found."""

    state: State
    """The best state."""
    cost: float
    """Its cost, computed afresh."""
    reads: list[tuple[float, State]]
    """The cost and state of each independent answer, if `reads` was set."""
    mismatch: str | None
    """The first wrong `delta` that was noticed. The costs are right even so."""

    def __getstate__(self) -> Record:
        """A pickle holds the drawing, since the user's functions may not pickle."""
        return {**vars(self), "_drawn": self._drawn, "_job": None, "_outcome": None}

    def _summary(self) -> dict[str, object]:
        state = reprlib.repr(self.state)
        return {
            "cost": self.cost,
            "state": state,
            "moves": self.updates,
            **super()._summary(),
        }


def _copy(state: Any) -> Any:
    """A deep copy, which is quick for the commonest states."""
    kind = type(state)
    if kind in _ATOMS:
        return state
    if kind is np.ndarray and not state.dtype.hasobject:
        return state.copy()
    if kind in (list, tuple, set, dict):
        parts = state.values() if kind is dict else state
        if _ATOMS.issuperset(map(type, parts)):
            return kind(state)
    return deepcopy(state)


@with_options("AnnealOptions")
@interruptible
def anneal(
    state: State,
    move: Callable[[State, Random], Any],
    cost: Callable[[State], float],
    *,
    delta: Callable[[State, Any], float] | None = None,
    apply: Callable[[State, Any], State | None] | None = None,
    draw: Callable[[Random], State] | None = None,
    copy: Callable[[State], State] = _copy,
    sweep: int = 100,
    start: Annealed[State] | State | None = None,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: Progress = None,
    **options: Unpack[AnnealOptions],
) -> Annealed[State]:
    """Searches for the state of lowest cost, and finds its own temperatures.

    Args:
        state: Where each chain begins. It is never changed.
        move: `move(state, random)` gets a copy of a state and a seeded `random.Random`. It
            changes that copy a little and returns None, or returns a new state.
        cost: `cost(state)`. A state whose cost is NaN or infinite is rejected.
        delta: With this and `apply`, nothing is copied or rescored at each step. `move` then
            leaves the state alone and returns a description of a change, and
            `delta(state, change)` is the rise in cost that it would make.
        apply: `apply(state, change)` makes the change, in place or by returning a new state.
        draw: `draw(random)` makes a random state for each chain to begin from, in place of `state`.
        copy: Copies a state; by default deeply.
        sweep: The moves in one sweep: about as many as a state has parts.
        start: A result or a good state to go on from, at half the usual temperature. The answer is
            never worse than it.
        executor, tasks, progress: As for `solve`. For other processes, the functions must pickle.
    """
    from random import Random

    for name, function in {"move": move, "cost": cost, "copy": copy}.items():
        if not callable(function):
            raise TypeError(f"`{name}` must be a function, not {function!r}")
    if (delta is None) != (apply is None):
        raise TypeError("`delta` and `apply` go together; give both or neither")
    if not 1 <= operator.index(sweep) <= 10**12:
        raise ValueError(f"option `sweep` must be from 1 to 10**12, not {sweep}")
    functions = {
        "state": state,
        "draw": draw,
        "copy": copy,
        "cost": cost,
        "propose": move,
        "steps": None if delta is None else (delta, apply),
        "generator": Random,
        "sweep": sweep,
    }

    def make(fields: Record) -> Annealed[State]:
        fields.update(cost=fields["objective"], reads=pairs(fields["reads"]))
        if changes := fields["mismatch"]:
            fields["mismatch"] = (
                "`delta` gave a change in cost of {reported:g}, but it changed by {actual:g}; correct it"
            ).format(**changes)
        return Annealed(**fields)

    begin = start.state if isinstance(start, Annealed) else start
    request = Request(options, None if begin is None else copy(begin))
    job = Job(_lib.problem_search, functions)
    annealed = run(job, request, make, progress, executor, tasks)
    if annealed.mismatch:
        warn(annealed.mismatch, RuntimeWarning)
    return annealed
