"""Runs a solve or a sampling here, or as tasks on an executor.

The library splits the run and combines the results, and `_pool` schedules the tasks.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from boltzkit import _lib
from boltzkit._network import Network
from boltzkit._pool import Dispatcher, Ending, TaskPlan
from boltzkit._types import Poll, Request


def runner(
    network: Network, samples: bool, request: Request, executor: Any, tasks: int | None
) -> Callable[[Poll | None], Ending]:
    if executor is None:
        if tasks is not None:
            raise ValueError("option `tasks` needs an `executor`")
        return partial(_lib.sample if samples else _lib.solve, network._native, request)
    # An iterator can be read only once, and cannot be sent.
    options = {
        k: list(v) if isinstance(v, Iterator) else v for k, v in request[0].items()
    }
    work = _NetworkWork(samples, (options, *request[1:]))
    return Dispatcher(executor, work, network, tasks).run


class _NetworkWork(NamedTuple):
    """A solve or a sampling of a network, as a `_pool.Work`."""

    samples: bool
    request: Request

    @property
    def time(self) -> float | None:
        seconds: Any = self.request[0].get("time")
        return None if seconds is None else float(seconds)

    @property
    def is_open_ended(self) -> bool:
        counts = map(self.request[0].get, ("reads", "sweeps"))
        return not self.samples and all(count is None for count in counts)

    def plan(self, model: Network, workers: int, tasks: int | None) -> TaskPlan:
        return self._split().plan(model._native, workers, tasks)

    def run(
        self, model: Network, plan: TaskPlan, task: int, elapsed: float, poll: Poll
    ) -> Ending:
        return self._split().run(model._native, plan, task, elapsed, poll)

    def combine(
        self, model: Network, plan: TaskPlan, parts: list[_lib.Outcome], seconds: float
    ) -> _lib.Outcome | None:
        return self._split().combine(model._native, plan, parts, seconds)

    def _split(self) -> _lib.Split:
        return _lib.Split(self.samples, self.request)
