"""Samplers for dimod. They need the extra `boltzkit[dimod]`."""

from __future__ import annotations

import math
from collections.abc import Callable
from time import perf_counter_ns
from typing import Any

import dimod
import numpy as np

from boltzkit import _betas, _lib
from boltzkit._constrained import Model
from boltzkit._dimod_products import PolynomialMethods
from boltzkit._dimod_samples import answer_rows, search_options
from boltzkit._help import OPTIONS
from boltzkit._network import Network
from boltzkit._solve import solve
from boltzkit._types import Bits, Poll, Progress, Reals, Record
from boltzkit._watch import interruptible, watched

__all__ = ["Neal", "Sampler", "SimulatedAnnealingSampler", "default_beta_range"]

# With an `interrupt_function`, reads are made this many at a time, which fill a kernel's lanes.
READS_PER_BATCH = 64


def _parameters(sample: Callable[..., Any], *others: str) -> dict[str, list[str]]:
    code = sample.__code__
    own = code.co_varnames[2 : code.co_argcount + code.co_kwonlyargcount]
    return {name: [] for name in (*own, *others)}


def _sample_set(
    bqm: Any, network: Network, energies: Reals, states: Bits, info: Record
) -> Any:
    return dimod.SampleSet.from_samples(
        (states, network.labels), bqm.vartype, energies, info=info, sort_labels=False
    )


class SimulatedAnnealingSampler(dimod.Sampler, dimod.Initialized):
    """Stands in for the class of this name in dwave-samplers.

    >>> bqm = dimod.BinaryQuadraticModel({"a": 1}, {("a", "b"): -1}, 0, "SPIN")
    >>> float(SimulatedAnnealingSampler().sample(bqm, num_reads=10).first.energy)
    -2.0
    """

    parameters: dict[str, list[str]] = {}  # noqa: RUF012
    properties: dict[str, Any] = {}  # noqa: RUF012

    def __init__(self) -> None:
        self.parameters = _parameters(SimulatedAnnealingSampler.sample)
        self.parameters["beta_schedule_type"] = ["beta_schedule_options"]
        self.properties = {"beta_schedule_options": ("linear", "geometric", "custom")}

    @interruptible
    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        beta_range: Any = None,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        num_sweeps_per_beta: int = 1,
        beta_schedule_type: str = "geometric",
        seed: int | None = None,
        interrupt_function: Callable[[], object] | None = None,
        beta_schedule: Any = None,
        initial_states: Any = None,
        initial_states_generator: str = "random",
        randomize_order: bool = False,
        proposal_acceptance_criteria: str | None = None,
        *,
        time_limit: float | None = None,
        threads: int | None = None,
        device: str | None = None,
        adapter: int | None = None,
        progress: Progress = None,
        **unknown: object,
    ) -> dimod.SampleSet:
        """Anneals independent reads, and returns a row for the last state of each.

        Args:
            bqm: The model.
            beta_range: The first and last inverse temperature. By default they are found by
                probing the model, and the last tenth of the sweeps goes on down to T = 0.
            num_reads: By default as many as there are initial states, or else 1.
            num_sweeps: The sweeps of each read; by default 1000.
            num_sweeps_per_beta: The sweeps at each beta.
            beta_schedule_type: "geometric", "linear" or "custom".
            seed: Repeats the run, on any number of threads.
            interrupt_function: Called once for each read. True returns the reads up to that one.
            beta_schedule: The betas of a custom schedule.
            initial_states: A state for each read to begin from.
            initial_states_generator: "none", "tile" or "random": what to do if those are too few.
            randomize_order: Update variables drawn at random, and not each in turn.
            proposal_acceptance_criteria: "Metropolis" or "Gibbs". The default is Metropolis, but
                Gibbs for several sweeps in order at a constant beta, where only Gibbs gives reads
                from the Boltzmann distribution.
            time_limit: The most seconds to take. Every anneal is shortened to fit, and if
                `num_sweeps` is not given, lengthened too.
            threads: By default one for each core.
            device: "cpu" or "gpu". A GPU makes Metropolis sweeps in order, at a changing beta.
            adapter: The GPU to use, by its number in `boltzkit.devices()`.
            progress: As for `boltzkit.solve`.
        """
        began = perf_counter_ns()
        if unknown:
            self.remove_unknown_kwargs(**unknown)
        if interrupt_function and not callable(interrupt_function):
            raise TypeError(
                f"`interrupt_function` must be a function, not {interrupt_function!r}"
            )
        rule = str(proposal_acceptance_criteria or "Metropolis").lower()
        if rule not in ("metropolis", "gibbs"):
            raise ValueError(
                f'`proposal_acceptance_criteria` must be "Metropolis" or "Gibbs", not {rule!r}'
            )
        if time_limit is not None and not time_limit >= 0:
            raise ValueError(
                f"`time_limit` must be 0 or more seconds, not {time_limit}"
            )
        # As in dwave-samplers, `numpy.random.seed` makes a run with no seed repeat.
        seed = (
            np.random.randint(2**31) if seed is None else _betas.count("seed", seed, 0)
        )
        if seed >= 2**64:
            raise ValueError(f"`seed` must be below 2**64, not {seed}")
        is_timed = time_limit is not None
        schedule = _betas.schedule(
            beta_schedule_type,
            beta_range,
            beta_schedule,
            num_sweeps,
            num_sweeps_per_beta,
            is_timed,
        )
        network, starts = Network.from_dimod(bqm), None
        if initial_states is not None or initial_states_generator != "random":
            # dimod changes the vartype of these states in place, unless it may copy them.
            parsed = self.parse_initial_states(
                bqm,
                initial_states,
                initial_states_generator,
                num_reads,
                seed % 2**32,
                copy_always=True,
            ).initial_states
            columns = [parsed.variables.index(label) for label in network.labels]
            starts = parsed.record.sample[:, columns].astype(np.int8)
            num_reads = len(starts)
        reads = 1 if num_reads is None else _betas.count("num_reads", num_reads, 1)
        is_sampling = schedule.is_constant and schedule.keywords["sweeps"] != 1
        if proposal_acceptance_criteria is None and is_sampling and not randomize_order:
            rule = "gibbs"
        keywords = {
            **schedule.keywords,
            "method": "boltzmann" if rule == "gibbs" else "anneal",
            "order": "random" if randomize_order else None,
            "threads": threads,
            "device": device,
            "adapter": adapter,
        }
        is_on_gpu = str(device).lower() == "gpu" or adapter is not None
        if is_on_gpu and (keywords["method"] != "anneal" or randomize_order):
            raise ValueError(
                "a GPU makes only Metropolis sweeps in order; Gibbs, a constant beta "
                "and `randomize_order` need the CPU"
            )
        prepared = perf_counter_ns()

        @interruptible
        def anneal(
            first: int, count: int, poll: Poll | None
        ) -> tuple[Record | None, BaseException | None]:
            batch = {**keywords, "reads": count, "seed": (seed + (first << 32)) % 2**64}
            if time_limit is not None:
                left = max(time_limit - (perf_counter_ns() - began) / 1e9, 0)
                batch["time"] = left * count / (reads - first)
            own = None if starts is None else starts[first : first + count]
            return _lib.anneal_reads(
                network._native, batch, schedule.temperatures, own, poll
            )

        def run(poll: Poll | None) -> tuple[Record | None, BaseException | None]:
            if interrupt_function:
                return _in_batches(anneal, reads, interrupt_function, poll)
            return anneal(0, reads, poll)

        def make(found: Record) -> Any:
            sampled = perf_counter_ns()
            ends = beta_range
            if ends is None and beta_schedule_type != "custom":
                ends = [
                    1 / t if t else math.inf
                    for t in map(found["schedule"].get, ("hot", "cold"))
                ]
            info = {"beta_range": ends, "beta_schedule_type": beta_schedule_type}
            info |= {"device": found["device"]} if is_on_gpu else {}
            energies, _, states = found["reads"]
            samples = _sample_set(bqm, network, energies, states, info)
            samples.info["timing"] = {
                "preprocessing_ns": prepared - began,
                "sampling_ns": sampled - prepared,
                "postprocessing_ns": perf_counter_ns() - sampled,
            }
            return samples

        return watched(run, make, progress)


Neal = SimulatedAnnealingSampler


def default_beta_range(bqm: dimod.BinaryQuadraticModel) -> list[float]:
    """The first and last beta that `SimulatedAnnealingSampler` finds for this model."""
    samples = SimulatedAnnealingSampler().sample(bqm.spin, num_sweeps=1, seed=0)
    return list(samples.info["beta_range"])


def _in_batches(
    anneal: Callable[
        [int, int, Poll | None], tuple[Record | None, BaseException | None]
    ],
    reads: int,
    is_interrupted: Callable[[], object],
    poll: Poll | None,
) -> tuple[Record | None, BaseException | None]:
    """Asks after each read whether to go on, and keeps those up to the one that ends the run."""
    batches: list[Record] = []
    kept, error, is_over = 0, None, False

    def overall(fraction: float, best: float | None) -> object:
        return poll and poll((kept + fraction * count) / reads, best)

    try:
        while kept < reads and not (is_over or error):
            count = min(READS_PER_BATCH, reads - kept)
            batch, error = anneal(kept, count, overall)
            if batch is None:
                break
            batches.append(batch)
            for _ in batch["reads"][0]:
                kept += 1
                if is_over := not error and bool(is_interrupted()):
                    break
            is_over = is_over or batch["stop"] == "interrupted"
    except BaseException as raised:  # noqa: BLE001
        error = raised
    if not batches:
        return None, error
    columns = zip(*(batch["reads"] for batch in batches), strict=True)
    return {
        **batches[0],
        "reads": [np.concatenate(column)[:kept] for column in columns],
    }, error


class Sampler(dimod.Sampler, PolynomialMethods):
    """The whole of `boltzkit.solve` as a dimod sampler: reduction, tuning, annealing and merging.

    >>> Sampler().sample_qubo({("a", "a"): -1, ("a", "b"): 2, ("b", "b"): -2}).info["stop"]
    'proved'
    """

    parameters: dict[str, list[str]] = {}  # noqa: RUF012
    properties: dict[str, Any] = {}  # noqa: RUF012

    def __init__(self) -> None:
        options = (name for name, _, _ in OPTIONS["SolveOptions"])
        self.parameters = _parameters(
            Sampler.sample, *options, "clamp", "executor", "tasks", "progress"
        )
        self.properties = {}

    @interruptible
    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        time_limit: float | None = None,
        initial_state: Any = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Returns the best state that was found, as one row.

        Args:
            bqm: The model.
            num_reads: Return a row for each of this many whole searches, which share any time.
            num_sweeps: dimod's name for `sweeps`.
            time_limit: dimod's name for `time`.
            initial_state: A state to begin from, such as a dict, or samples, such as a `SampleSet`,
                of which the best is taken. The answer is never worse than it.
            options: Any of `boltzkit.solve`. With `top` or `reads`, those are the rows.
        """
        known = self.remove_unknown_kwargs(**options)
        options = search_options(
            known, bqm, sweeps=num_sweeps, time=time_limit, start=initial_state
        )
        searches = 1 if num_reads is None else _betas.count("num_reads", num_reads, 1)
        if searches > 1 and options.get("time") is not None:
            options["time"] /= searches
        network = Network.from_dimod(bqm)
        solutions = [solve(network, **options)]
        seed = solutions[0].seed
        for search in range(1, searches):
            if solutions[-1].stop == "proved":
                solutions.append(solutions[-1])
            else:
                options["seed"] = (seed + (search << 32)) % 2**64
                solutions.append(solve(network, **options))
        energies, states = (
            np.concatenate(column)
            for column in zip(*map(answer_rows, solutions), strict=True)
        )
        best = min(solutions, key=lambda solution: solution.objective)
        return _sample_set(
            bqm, network, energies, states, {"stop": best.stop, "seed": seed}
        )

    def sample_cqm(
        self,
        cqm: dimod.ConstrainedQuadraticModel,
        time_limit: float | None = None,
        *,
        num_reads: int | None = None,
        label: str | None = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Returns the best feasible point, or else the nearest to one, as one row.

        Args:
            cqm: The model. The costs of its soft constraints are part of the energy.
            time_limit: dimod's name for `time`.
            num_reads: Return a row for each of this many independent walks, which share any time.
            label: Ignored. It names the job on D-Wave's service.
            options: Any of `boltzkit.Model.solve`.
        """
        given = {"reads": num_reads, "time": time_limit}
        options |= {name: value for name, value in given.items() if value is not None}
        if isinstance(samples := options.get("start"), dimod.SampleSet):
            options["start"] = _best_feasible(samples)
        plan = Model.from_dimod(cqm).solve(**options)
        rows = np.array([read[2] for read in plan.reads] or [plan.values])
        energies, holds = zip(
            *_lib.check_constrained(plan._parts, rows.tolist()), strict=True
        )
        satisfied = np.array(holds, dtype=bool)
        is_hard = np.array(["cost" not in row for row in plan.slacks], dtype=bool)
        labels = list(cqm.constraints)
        # dimod's own check has a fixed tolerance, which forgives any row in small units.
        return dimod.SampleSet.from_samples(
            (rows, plan.labels),
            "REAL" if rows.dtype.kind == "f" else "INTEGER",
            energy=energies,
            info={"stop": plan.stop, "seed": plan.seed, "constraint_labels": labels},
            is_satisfied=satisfied,
            is_feasible=satisfied[:, is_hard].all(axis=1),
        )


def _best_feasible(samples: dimod.SampleSet) -> Any:
    rows = samples.data(sorted_by="energy")
    feasible = (row for row in rows if getattr(row, "is_feasible", True))
    return next(feasible, samples.first).sample
