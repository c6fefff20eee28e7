"""Runs a job here, or as tasks on an executor.

The library splits a run and combines the results, and `_pool` schedules the tasks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any, TypeVar

from boltzkit import _lib
from boltzkit._pool import Dispatcher, Ending
from boltzkit._report import Reported
from boltzkit._types import Poll, Progress, Record, RenderedReport, Request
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


class OfJob(Reported):
    """A result that is drawn from its job's outcome."""

    _job: Job
    _outcome: _lib.Outcome

    def _draw(self) -> RenderedReport:
        return self._job.native.draw(self._outcome)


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
        request = request._replace(keywords=keywords)
        runner = Dispatcher(executor, request, job, tasks, is_search).run
    elif tasks is None:
        runner = partial(job.native.run, request, None)
    else:
        raise ValueError("option `tasks` needs an `executor`")

    def finish(outcome: _lib.Outcome) -> Made:
        fields = job.native.fields(outcome)
        return make({**fields, "_job": job.released(), "_outcome": outcome})

    return watched(runner, finish, progress)
