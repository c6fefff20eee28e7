"""Runs a job here, or as tasks on an executor.

The library splits a run and combines the results, and `_pool` schedules the tasks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from boltzkit import _lib
from boltzkit._pool import Dispatcher, Ending, TaskPlan
from boltzkit._report import Reported
from boltzkit._types import Drawn, Poll, Progress, Record
from boltzkit._watch import watched

Made = TypeVar("Made")


class Job:
    """A native job, and the call that makes it again in another process."""

    def __init__(self, make: Callable[..., _lib.Job], *parts: Any) -> None:
        self._make, self._parts = make, parts

    @cached_property
    def native(self) -> _lib.Job:
        return self._make(*self._parts)

    def released(self) -> Job:
        """The same job without its native copy of the model, which may be large."""
        return Job(self._make, *self._parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Job, (self._make, *self._parts)


class Request(NamedTuple):
    """What a run is asked."""

    keywords: Mapping[str, object]
    start: Any = None
    clamps: list[tuple[int, int]] = []  # noqa: RUF012
    """The index and the value of each variable that is held."""


class OfJob(Reported):
    """A result that is drawn from its job's outcome."""

    _job: Job
    _outcome: _lib.Outcome

    def _draw(self) -> Drawn:
        return self._job.native.draw(self._outcome)


class OfFunctions(OfJob):
    """A result of the user's functions. A pickle holds the drawing, since they may not pickle."""

    def __getstate__(self) -> Record:
        return {**vars(self), "_drawn": self._drawn, "_job": None, "_outcome": None}


def run(
    job: Job,
    request: Request,
    make: Callable[[Record], Made],
    progress: Progress,
    executor: Any = None,
    tasks: int | None = None,
    *,
    is_search: bool = True,
) -> Made:
    """Runs `job`, and passes the fields of its result to `make`."""
    runner: Callable[[Poll | None], Ending]
    if executor is not None:
        # An iterator can be read only once, and cannot be sent.
        keywords = {
            name: list(value) if isinstance(value, Iterator) else value
            for name, value in request.keywords.items()
        }
        work = _Work(request._replace(keywords=keywords), is_search)
        runner = Dispatcher(executor, work, job, tasks).run
    elif tasks is None:
        runner = partial(job.native.run, request, None)
    else:
        raise ValueError("option `tasks` needs an `executor`")

    def finish(outcome: _lib.Outcome) -> Made:
        fields = job.native.fields(outcome)
        return make({**fields, "_job": job.released(), "_outcome": outcome})

    return watched(runner, finish, progress)


class _Work(NamedTuple):
    """A request as a `_pool.Work`."""

    request: Request
    is_search: bool

    @property
    def time(self) -> float | None:
        seconds: Any = self.request.keywords.get("time")
        return None if seconds is None else float(seconds)

    @property
    def is_open_ended(self) -> bool:
        counts = map(self.request.keywords.get, ("reads", "sweeps", "evaluations"))
        return self.is_search and all(count is None for count in counts)

    def plan(self, model: Job, workers: int, tasks: int | None) -> TaskPlan:
        return model.native.plan(self.request, workers, tasks)

    def run(
        self, model: Job, plan: TaskPlan, task: int, elapsed: float, poll: Poll
    ) -> Ending:
        return model.native.run(self.request, (plan, task, elapsed), poll)

    def combine(
        self, model: Job, plan: TaskPlan, parts: list[_lib.Outcome], seconds: float
    ) -> _lib.Outcome | None:
        return model.native.combine(self.request, plan, parts, seconds)
