"""Runs the jobs of both tables. A call is timed in a process of its own, with its input ready."""

import ctypes
import gc
import os
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

from bench import package
from bench.suite import Suite
from bench.width import commands
from bench.width.calls import CALLS, MODULES
from bench.width.table import Cost, Table

BY_NAME = {call.name: call for calls in CALLS.values() for call in calls}
NAMES = [*commands.NAMES, *BY_NAME]
# A short call is repeated for this long, and its best time counts.
REPEATED_SECONDS = 0.05
# A first call pays for fresh pages of memory, so any under this length is made again.
TWICE_SECONDS = 0.5


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) * 1024 / 1e6


def _seconds(call: Callable[[object], object], given: object) -> float:
    began = time.process_time()
    kept = call(given)
    seconds = time.process_time() - began
    del kept
    return seconds


def _measure(name: str, size: int, is_peer: bool, folder: Path) -> Cost:
    """The time of a call, and how far it raises the process's memory."""
    os.chdir(folder)
    warnings.simplefilter("ignore")
    job = BY_NAME[name]
    make, call = job.make, job.ours
    if is_peer and job.peer:
        make, call = job.peer.make or make, job.peer.call
    given = make(size)
    gc.collect()
    # Freed memory goes back to Linux, which then sets the peak to the present size.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = _megabytes("VmRSS")
    times = [_seconds(call, given)]
    raised = _megabytes("VmHWM") - before
    while sum(times) < (REPEATED_SECONDS if times[1:] else TWICE_SECONDS):
        times.append(_seconds(call, given))
    return Cost(min(times), max(raised, 0))


def _apart(suite: Suite, name: str, size: int, is_peer: bool = False) -> Cost:
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(_measure, name, size, is_peer, suite.scratch).result()


def _run_calls(suite: Suite) -> None:
    package.install(suite)
    for module in MODULES:
        dir(import_module(module))
    table = Table("Each Python call: processor time and added memory, on one thread")
    for sizes, calls in CALLS.items():
        for call in (call for call in calls if suite.select([call.name])):
            costs = [_apart(suite, call.name, size) for size in sizes.counts]
            peer = None
            if call.peer:
                peer = (
                    call.peer.name,
                    _apart(suite, call.name, sizes.counts[-1], True).seconds,
                )
            table.add(call.name, sizes, costs, peer)


def run(suite: Suite) -> None:
    commands.run(suite)
    if suite.select(BY_NAME):
        _run_calls(suite)
