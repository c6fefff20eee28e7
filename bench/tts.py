"""TTS99: the time needed to reach a target with probability 0.99, given restarts."""

import math
from statistics import fmean, geometric_mean

from bench import ours
from bench.peers import Betas, Peer, Read, peers_for, stream, sweep_seconds
from bench.suite import Suite, heading, ratio_cells, row
from bench.tuning import TUNED

# Each target as a share of the best known value. All are maximised.
SHARES = {
    "G1": 1.0,
    "G11": 1.0,
    "G43": 1.0,
    "G14": 0.998,
    "G22": 0.998,
    "G55": 0.998,
    "bqp1000-1": 1.0,
}
SWEEPS = (30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
RUNS_PER_SEED = 4
EACH_TARGET = 15
MEAN_TARGET = 50


def tts99(seconds: float, probability: float) -> float:
    if probability == 0:
        return math.inf
    if probability >= 0.99:
        return seconds
    return seconds * math.log(0.01) / math.log1p(-probability)


def best_cut_off(successes: list[float], runs: int) -> float:
    """The least TTS99 over restart times; only the times of successes can be best."""
    ranked = enumerate(sorted(successes), start=1)
    return min((tts99(t, rank / runs) for rank, t in ranked), default=math.inf)


def peer_tts(peer: Peer, betas: Betas, target: int, quick: bool) -> tuple[float, int]:
    """The peer's TTS99 at its best number of sweeps, and that number."""
    seconds, longest_read = (0.4, 0.8) if quick else (3.0, 3.0)
    trials: dict[int, list[Read]] = {}

    def estimate(sweeps: int) -> float:
        reads = trials[sweeps]
        return tts99(
            fmean(read.seconds for read in reads),
            fmean(read.objective >= target for read in reads),
        )

    cost = sweep_seconds(peer, betas)
    for sweeps in SWEEPS:
        # TTS99 is never less than one read, so longer reads cannot win.
        if trials and sweeps * cost > min(longest_read, *map(estimate, trials)):
            break
        trials[sweeps] = list(stream(peer, betas, sweeps, 0, seconds))

    # The least of several noisy estimates is too low, so the leaders get more reads.
    leaders = sorted(trials, key=lambda sweeps: (estimate(sweeps), -sweeps))[:2]
    for sweeps in leaders:
        trials[sweeps] += stream(peer, betas, sweeps, 1, 2 * seconds)
    return min((estimate(sweeps), sweeps) for sweeps in leaders)


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.1f}" if math.isfinite(seconds) else "not reached"


def run(suite: Suite) -> None:
    runs = RUNS_PER_SEED * len(suite.seeds)
    heading(
        f"TTS99 in ms: one thread, {runs} runs of ours of at most {suite.tts_cap:g} s",
        *("instance", "value", "boltzkit (successes)", "dwave (sweeps)"),
        *("OpenJij (sweeps)", "ratio", "target", "result"),
    )
    ratios = []
    for name in suite.select(SHARES):
        instance = suite.load(name)
        target = math.ceil(SHARES[name] * suite.listings[name].best)
        answers = [
            ours.solve(
                suite, instance, threads=1, target=target, time=suite.tts_cap, seed=seed
            )
            for seed in range(1, runs + 1)
        ]
        successes = [each.seconds for each in answers if each.objective >= target]
        our_time = best_cut_off(successes, runs)
        theirs = [
            peer_tts(peer, TUNED[name], target, suite.quick)
            for peer in peers_for(instance.model)
        ]
        their_time, _ = min(theirs)
        comparison = ("", f"{EACH_TARGET}×", "no peer figure")
        if math.isfinite(their_time):
            ratios.append(their_time / our_time)
            comparison = ratio_cells(ratios[-1], EACH_TARGET)
        row(
            name,
            target,
            f"{_milliseconds(our_time)} ({len(successes)})",
            *(f"{_milliseconds(time)} ({sweeps})" for time, sweeps in theirs),
            *comparison,
        )
    if ratios:
        mean = geometric_mean(ratios) if all(ratios) else 0.0
        label = f"geometric mean of {len(ratios)}"
        row(label, "", "", "", "", *ratio_cells(mean, MEAN_TARGET))
