"""The GPU back end, in whole Python calls: its rate, its lead over the CPU, and TTS99 on K2000."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from statistics import fmean, median
from typing import Any

import numpy as np

from bench import package
from bench.model import Model
from bench.suite import BenchError, Suite, heading, ratio_cells, row, verdict
from bench.tts import RUNS_PER_SEED, best_cut_off, tts99

RATE_TARGET = 500e9
CPU_TARGET = 10
TTS_TARGET, PEER_TARGET = 0.6, 2
# The sweeps of a measured run are chosen so that it lasts about this long.
RUN_SECONDS, MOST_SWEEPS = 3.0, 100_000
RESCORED_READS = 64
# simulated-bifurcation's time step, agents and steps. It is given the best of these.
PEER_SETTINGS = list(product((1.0, 1.25), (512, 4096), (1000, 3000, 10_000)))


@dataclass(frozen=True)
class Solver:
    """A model in the Python package, and the adapter to anneal it on."""

    model: Model
    network: Any
    adapter: int

    def solve(self, on_gpu: bool = True, **options: Any) -> tuple[float, Any]:
        """The seconds of a whole call, and its result, which is rescored."""
        solve = import_module("boltzkit").solve
        adapter = self.adapter if on_gpu else None
        began = time.perf_counter()
        found = solve(self.network, adapter=adapter, progress=False, **options)
        seconds = time.perf_counter() - began
        objectives, states = found.reads
        reads = zip(objectives[:RESCORED_READS], states, strict=False)
        for objective, state in [(found.objective, found.state), *reads]:
            if self.model.score(state) != objective:
                raise BenchError(f"an answer does not score {objective}")
        return seconds, found

    def sweeps_for_a_run(self, **options: Any) -> int:
        """Also compiles the shaders. Only the part of a call that grows with its sweeps counts."""
        overhead = min(self.solve(sweeps=1, **options)[0] for _ in range(2))
        sweeps = 10
        while (seconds := self.solve(sweeps=sweeps, **options)[0] - overhead) < 0.3:
            sweeps *= 4
        return min(MOST_SWEEPS, math.ceil(sweeps * RUN_SECONDS / seconds))


def _load(suite: Suite, name: str, adapter: int) -> Solver:
    instance = suite.load(name)
    network = import_module("boltzkit").Network.read(instance.path, format="maxcut")
    return Solver(instance.model, network, adapter)


def _rates(suite: Suite, adapter: int) -> None:
    heading(
        'Billion updates a second with `method="anneal"`',
        *("instance", "replicas", "sweeps", "rate", "target", "result"),
    )
    for name in suite.select(["G55", "G81"]):
        solver = _load(suite, name, adapter)
        sweeps = solver.sweeps_for_a_run(method="anneal")
        runs = [
            solver.solve(method="anneal", sweeps=sweeps, seed=seed)
            for seed in suite.seeds
        ]
        rate = median(found.updates / seconds for seconds, found in runs)
        replicas = runs[0][1].updates // sweeps // solver.model.size
        cells = f"{rate / 1e9:.4g}", f"{RATE_TARGET / 1e9:g}"
        row(name, replicas, sweeps, *cells, verdict(rate >= RATE_TARGET))


def _against_cpu(suite: Suite, adapter: int, reads: int) -> None:
    threads = min(os.cpu_count() or 1, 16)
    heading(
        f"G22: seconds for {reads} reads, on the GPU and on {threads} threads",
        *("sweeps", "GPU", "CPU", "mean cut: GPU / CPU", "ratio", "target", "result"),
    )
    solver = _load(suite, "G22", adapter)
    options = {"reads": reads, "threads": threads}
    for sweeps in sorted({min(n := solver.sweeps_for_a_run(**options), 1000), n}):
        sides: list[list[tuple[float, float]]] = [[], []]
        for seed, on_gpu in product(suite.seeds, (True, False)):
            seconds, found = solver.solve(on_gpu, sweeps=sweeps, seed=seed, **options)
            sides[not on_gpu].append((seconds, found.reads.objectives.mean()))
        (gpu, gpu_cut), (cpu, cpu_cut) = (np.median(side, axis=0) for side in sides)
        cuts = f"{gpu_cut:.1f} / {cpu_cut:.1f}"
        row(
            sweeps,
            f"{gpu:.3g}",
            f"{cpu:.3g}",
            cuts,
            *ratio_cells(cpu / gpu, CPU_TARGET),
        )


def _bifurcation(
    model: Model, target: float, is_trial: bool
) -> Iterator[tuple[float, str]]:
    """The peer's TTS99 at each setting. Its agents are independent, so all count to its chance."""
    torch, peer = import_module("torch"), import_module("simulated_bifurcation")
    if not (is_trial or torch.cuda.is_available()):
        return
    # Its products are of signs, so TF32 makes them quicker and loses nothing.
    torch.backends.cuda.matmul.allow_tf32 = True
    weights = np.zeros((model.size, model.size), np.float32)
    weights[model.rows, model.columns] = model.entries
    ising = peer.Ising(-weights - weights.T, device="cpu" if is_trial else "cuda")
    for step, agents, steps in [(1.0, 8, 100)] if is_trial else PEER_SETTINGS:
        peer.set_env(time_step=step, pressure_slope=1 / (step * steps))
        quiet = {"mode": "discrete", "verbose": False, "early_stopping": False}
        ising.minimize(agents=agents, max_steps=10, **quiet)
        times: list[float] = []
        cuts: list[float] = []
        while sum(times) < 2 * RUN_SECONDS:
            began = time.perf_counter()
            spins = ising.minimize(agents=agents, max_steps=steps, **quiet).cpu()
            times.append(time.perf_counter() - began)
            spins = spins.numpy()
            cuts.extend((weights.sum() - (spins * (weights @ spins)).sum(axis=0)) / 2)
        chance = 1 - (1 - fmean(cut >= target for cut in cuts)) ** agents
        words = f"time step {step}, {agents} agents, {steps} steps, best {max(cuts):g}"
        yield tts99(fmean(times), chance), words


def _time_to_solution(suite: Suite, adapter: int, is_trial: bool) -> None:
    solver, target = _load(suite, "K2000", adapter), suite.listings["K2000"].best
    count = RUNS_PER_SEED * len(suite.seeds)
    heading(
        f"K2000: TTS99 to {target:g} in seconds, from {count} runs of at most {suite.tts_cap:g} s",
        *("solver", "TTS99", "from", "target", "result"),
    )
    runs = [
        solver.solve(target=target, time=suite.tts_cap, seed=seed)
        for seed in range(count + 1)
    ]
    # The first run compiles the shaders, as the peer's first call starts CUDA.
    successes = [seconds for seconds, found in runs[1:] if found.objective >= target]
    ours = best_cut_off(successes, count)
    words = f"{len(successes)} successes; the first call took {runs[0][0]:.2f} s"
    row(
        "boltzkit",
        f"{ours:.3g}",
        words,
        f"under {TTS_TARGET}",
        verdict(ours < TTS_TARGET),
    )
    if not (settings := list(_bifurcation(solver.model, target, is_trial))):
        row("simulated-bifurcation", "", "PyTorch finds no CUDA device", "", "")
        return
    theirs, words = min(settings)
    is_met = math.isfinite(ours) and PEER_TARGET * ours <= theirs
    goal = f"{PEER_TARGET} times ours"
    row("simulated-bifurcation", f"{theirs:.3g}", words, goal, verdict(is_met))


def run(suite: Suite) -> None:
    package.install(suite)
    named = os.environ.get("BOLTZKIT_ADAPTER")
    adapters = import_module("boltzkit").devices()
    chosen = [a for a in adapters if (str(a.number) == named if named else a.default)]
    if not chosen:
        raise BenchError(
            "no GPU; `boltzkit devices` lists what BOLTZKIT_ADAPTER can name"
        )
    number, is_trial = chosen[0].number, chosen[0].kind == "software"
    print(f"\n{chosen[0].name}, {chosen[0].api}, {chosen[0].driver}.")
    if is_trial:
        print("**This adapter is software,** so the run only tries out the benchmark.")
    _rates(suite, number)
    if suite.select(["G22"]):
        _against_cpu(suite, number, reads=256 if is_trial else 32_768)
    if suite.select(["K2000"]):
        _time_to_solution(suite, number, is_trial)
