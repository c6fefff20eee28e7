"""Runs that are spread over threads, processes and a Dask cluster."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster

from boltzkit import Network, _pool, sample, solve
from models import all_states, assert_boltzmann, glass, quadratic, random_matrix

GLASS = glass(300)
Q = random_matrix(4)
LOCAL = {
    "threads_per_worker": 1,
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "silence_logs": 50,
}


class Counting(ThreadPoolExecutor):
    """Counts the tasks that carry the model. If forgetful, it acts as workers that keep dying."""

    def __init__(self, workers, is_forgetful=False):
        super().__init__(workers)
        self.is_forgetful, self.carried = is_forgetful, []

    def submit(self, work, *arguments):
        if work is _pool._run_task:
            self.carried.append(arguments[-1] is not None)
        if self.is_forgetful:
            _pool._models.clear()
        return super().submit(work, *arguments)


def spread_reads(executor, **options):
    return solve(
        GLASS, reads=50, top=3, sweeps=30, seed=7, executor=executor, **options
    )


def test_the_workers_do_not_change_the_answer():
    processes = ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))
    with Counting(3) as threads, Counting(1, is_forgetful=True) as forgetful, processes:
        first, *others = map(spread_reads, (threads, forgetful, processes))
    assert threads.carried == [True] * 3 + [False] * 5
    assert forgetful.carried == [True] + [False, True] * 7
    objectives, states = first.reads
    assert (
        np.array_equal(objectives, GLASS.objectives(states))
        and len(np.unique(states, axis=0)) == 50
    )
    assert first.objective == first.top.objectives[0] >= objectives.max()
    # `top` holds one node of a cut.
    assert (first.stop, first.seed, first.updates) == ("sweeps", 7, 50 * 30 * 299)
    for other in others:
        assert np.array_equal(other.reads.states, states)
        assert np.array_equal(other.top.states, first.top.states)
    assert not _pool._models and not _pool._running


def test_samples_are_pooled():
    with ThreadPoolExecutor(2) as threads:
        drawn = sample(
            Network.qubo(Q), temperature=9, reads=20_001, seed=1, executor=threads
        )
    assert len(drawn.states) == drawn.effective_size == 20_001
    assert_boltzmann(drawn.states, quadratic(Q, all_states(4)), 9)


def test_a_proof_or_a_target_ends_the_run():
    with Counting(1) as one:
        assert solve(Network.qubo(Q), executor=one, tasks=50).stop == "proved"
        assert solve(GLASS, target=1, time=100, executor=one, tasks=50).stop == "target"
    assert len(one.carried) == 2


def test_time_bounds_all_the_tasks_together():
    with ThreadPoolExecutor(1) as one:
        solution = solve(GLASS, time=0.3, tasks=20, executor=one)
    assert solution.stop == "time" and solution.seconds < 3


def assert_timed_runs_do_work(new_pool):
    with new_pool() as pool:
        solution = solve(GLASS, time=0.1, executor=pool)
    assert solution.updates > 1000 * len(GLASS) and solution.stop == "time"
    with new_pool() as pool:
        drawn = sample(glass(30), temperature=9, reads=50, time=0.4, executor=pool)
    assert len(drawn.states) == 50


def test_time_counts_from_when_a_fresh_process_can_begin():
    context = multiprocessing.get_context("spawn")
    assert_timed_runs_do_work(lambda: ProcessPoolExecutor(2, context))


def test_time_counts_from_when_a_busy_pool_is_free():
    def busy():
        pool = ThreadPoolExecutor(2)
        pool.map(time.sleep, [0.5, 0.7])
        return pool

    assert_timed_runs_do_work(busy)


def test_workers_that_stay_busy_are_not_waited_for():
    is_over = threading.Event()
    with ThreadPoolExecutor(16) as pool:
        pool.map(is_over.wait, [30] * 15)
        try:
            solution = solve(GLASS, time=0.3, executor=pool)
            shared = solve(GLASS, time=0.2, reads=2, executor=pool)
        finally:
            is_over.set()
    assert solution.stop == "time" and solution.updates and solution.seconds < 2
    assert shared.reads.objectives.min() > 0.9 * solution.objective


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "run",
    [
        lambda **given: solve(GLASS, time=60, **given),
        lambda **given: solve(GLASS, time=60, reads=64, **given),
        lambda **given: solve(GLASS, sweeps=10**9, **given),
    ],
)
def test_a_dask_cluster_that_grows_from_nothing_comes_to_use_all_its_workers(run):
    with (
        LocalCluster(
            n_workers=0, processes=False, protocol="tcp://", **LOCAL
        ) as cluster,
        Client(cluster) as client,
    ):
        began = time.monotonic()

        def busy_workers():
            executing = client.run(
                lambda dask_worker: [task.key for task in dask_worker.state.executing]
            )
            return sum("run_task" in str(keys) for keys in executing.values())

        def grow_once_all_are_busy(fraction, best):
            nonlocal busy
            busy = busy_workers() if cluster.workers else 0
            if busy == len(cluster.workers) < 3:
                cluster.scale(busy + 1)
                client.wait_for_workers(busy + 1)
            return busy == 3 or time.monotonic() > began + 20

        busy = 0
        with contextlib.suppress(InterruptedError):
            run(executor=client, progress=grow_once_all_are_busy)
    assert busy == 3


def test_a_refusal_in_a_worker_reaches_the_caller():
    with ThreadPoolExecutor(2) as threads:
        with pytest.raises(ValueError, match="`cold`"):
            solve(GLASS, hot=1, cold=2, executor=threads)
        with pytest.raises(ValueError, match="`tasks`"):
            solve(GLASS, tasks=0, executor=threads)


@pytest.mark.filterwarnings("ignore")
def test_a_dask_worker_that_is_killed_midway_changes_nothing():
    options = {"reads": 40 * 64, "sweeps": 400, "tasks": 40, "seed": 7}
    with ThreadPoolExecutor(2) as threads:
        expected = solve(GLASS, executor=threads, **options)
    with (
        LocalCluster(n_workers=2, **LOCAL) as cluster,
        Client(cluster) as client,
    ):
        victims, killed_at = list(client.run(os.getpid).values())[:1], []

        def kill_one(fraction, best):
            if fraction >= 0.2 and victims:
                os.kill(victims.pop(), signal.SIGKILL)
                killed_at.append(fraction)

        found = solve(
            GLASS, executor=client.get_executor(), progress=kill_one, **options
        )
        assert len(sample(Network.qubo(Q), reads=9, executor=client).states) == 9
    assert killed_at[0] < 0.5
    assert np.array_equal(found.reads.states, expected.reads.states)
