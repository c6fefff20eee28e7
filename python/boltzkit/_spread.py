"""Runs a solve or a sampling here, or as tasks on an executor.

The library splits the run and combines the results. This module only moves them about.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from boltzkit import _lib
from boltzkit._network import Network
from boltzkit._types import Poll, Request

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Ending: TypeAlias = tuple[_lib.Outcome | None, BaseException | None]

POLL_SECONDS = 0.02
# How long tasks that have heard of a stop get to hand in their best so far.
GRACE_SECONDS = 0.1
KEPT_MODELS = 2

# In a worker, the models of the latest runs by their keys.
_models: dict[str, Network] = {}
# In the caller, where workers that are threads see it.
_running: set[str] = set()


class _Job(NamedTuple):
    """All that a task needs, but for the model."""

    key: str
    caller: str
    samples: bool
    request: Request
    plan: dict[str, int]
    began: float


def runner(
    network: Network, samples: bool, request: Request, executor: Any, tasks: int | None
) -> Callable[[Poll | None], Ending]:
    if executor is None:
        if tasks is not None:
            raise ValueError("option `tasks` needs an `executor`")
        return partial(_lib.sample if samples else _lib.solve, network._native, request)
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor()
    if not hasattr(executor, "submit"):
        raise TypeError(
            f"`executor` must be a concurrent.futures executor, not {executor!r}"
        )
    # An iterator can be read only once, and cannot be sent.
    options = {
        k: list(v) if isinstance(v, Iterator) else v for k, v in request[0].items()
    }
    return _Dealer(network, samples, (options, *request[1:]), executor, tasks).run


def _process() -> str:
    """Tells this process from the workers, those that were forked from it too."""
    return f"{os.getpid()}-{_LOADED}"


_LOADED = os.urandom(8).hex()


def _work(job: _Job, task: int, network: Network | None) -> _lib.Outcome | None:
    """Does one task in a worker. None says that this worker has not got the model."""
    if network is None and (network := _models.get(job.key)) is None:
        return None
    is_local = job.caller == _process()
    if not is_local or job.key in _running:
        _models[job.key] = network
    for key in list(_models)[:-KEPT_MODELS]:
        _models.pop(key, None)

    def is_over(fraction: float, best: float | None) -> bool:
        return is_local and job.key not in _running

    split, elapsed = _lib.Split(job.samples, job.request), time.time() - job.began
    outcome, error = split.run(network._native, job.plan, task, elapsed, is_over)
    # Ctrl-C in a terminal reaches worker processes too, and the caller wants their best so far.
    if error is not None and not (outcome and isinstance(error, KeyboardInterrupt)):
        raise error
    return outcome


def _workers(executor: Any) -> int:
    """No public attribute of an executor says how many tasks it runs at once."""
    if client := getattr(executor, "_client", None):
        return max(sum(client.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


class _Dealer:
    """Keeps one task on each worker.

    The first tasks carry the model. A later one goes out only when a worker is free, and so finds
    the model there. If it does not, because a worker was replaced, it is sent again with it.
    """

    def __init__(
        self,
        network: Network,
        samples: bool,
        request: Request,
        executor: Executor,
        tasks: int | None,
    ) -> None:
        self._network, self._executor = network, executor
        self._split = _lib.Split(samples, request)
        plan = self._split.plan(network._native, _workers(executor), tasks)
        self._job = _Job(
            os.urandom(16).hex(), _process(), samples, request, plan, time.time()
        )
        self._sent, self._needed = 0, plan["tasks"]
        self._pending: dict[Future[_lib.Outcome | None], int] = {}
        self._parts: dict[int, _lib.Outcome] = {}

    def run(self, poll: Poll | None) -> Ending:
        from concurrent.futures import wait

        job, error = self._job, None
        _running.add(job.key)
        try:
            self._deal(poll)
        except BaseException as raised:  # noqa: BLE001
            error = raised
        _running.discard(job.key)
        _models.pop(job.key, None)
        for future in wait(self._pending, GRACE_SECONDS).done:
            is_needed = self._pending[future] < self._needed and not future.cancelled()
            if is_needed and not future.exception() and (part := future.result()):
                self._parts[self._pending[future]] = part
        for future in self._pending:
            future.cancel()
        parts = [self._parts[task] for task in sorted(self._parts)]
        whole = self._split.combine(
            self._network._native, job.plan, parts, time.time() - job.began
        )
        if whole is None and error is None:
            error = InterruptedError("the run was ended before any task had an answer")
        return whole, error

    def _deal(self, poll: Poll | None) -> None:
        from concurrent.futures import FIRST_COMPLETED, wait

        workers, tasks = self._job.plan["workers"], self._job.plan["tasks"]
        while True:
            while self._sent < self._needed and len(self._pending) < workers:
                self._submit(self._sent, carries_model=self._sent < workers)
                self._sent += 1
            if not any(task < self._needed for task in self._pending.values()):
                return
            for future in wait(self._pending, POLL_SECONDS, FIRST_COMPLETED).done:
                self._take(self._pending.pop(future), future.result())
            if poll and poll(len(self._parts) / tasks, None):
                return

    def _submit(self, task: int, carries_model: bool) -> None:
        network = self._network if carries_model else None
        self._pending[self._executor.submit(_work, self._job, task, network)] = task

    def _take(self, task: int, part: _lib.Outcome | None) -> None:
        if part is None:
            self._submit(task, carries_model=True)
            return
        self._parts[task] = part
        if part.conclusive:
            # A counted run waits for the earlier tasks, so that its answer repeats.
            is_timed = self._job.request[0].get("time") is not None
            self._needed = min(self._needed, 0 if is_timed else task)
