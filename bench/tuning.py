"""Gives the peers their best settings. None of this counts against their time."""

from functools import cache
from statistics import fmean

import numpy as np

from bench.peers import Betas, Peer, stream, sweep_seconds

# Found by longer searches with dwave-samplers than a benchmark run can afford.
TUNED = {
    "G1": Betas(0.14, 2.2),
    "G11": Betas(0.65, 6),
    "G14": Betas(0.38, 3.5),
    "G22": Betas(0.18, 2.7),
    "G43": Betas(0.18, 2.7),
    "G55": Betas(0.55, 5.5),
    "G81": Betas(0.65, 6),
    "K2000": Betas(0.022, 0.35),
    "bqp1000-1": Betas(0.0012, 0.15),
}
TRIAL_READS = 6


def tuned_betas(name: str, peer: Peer, quick: bool) -> Betas:
    """The recorded range, or else a coordinate search on the mean of short reads."""
    if name in TUNED:
        return TUNED[name]
    model = peer.model
    # A spin glass freezes near its root-mean-square local field.
    field = float(np.sqrt(2 * np.sum(model.ising().couplings ** 2) / model.size))
    best = Betas(1 / field, 16 / field)
    read_seconds = 0.005 if quick else 0.025
    sweeps = min(2000, max(20, int(read_seconds / sweep_seconds(peer, best))))

    @cache
    def merit(betas: Betas) -> float:
        reads = peer.sample(betas, sweeps, TRIAL_READS, 0)
        return model.sign * fmean(read.objective for read in reads)

    # Wide first: penalty terms put the useful range far from that estimate.
    for factors in ((1, 1 / 16, 1 / 4, 4, 16, 64), (1, 1 / 2, 2)):
        colder = [Betas(best.hot, best.cold * factor) for factor in factors]
        best = max((betas for betas in colder if betas.hot < betas.cold), key=merit)
        hotter = [Betas(best.hot * factor, best.cold) for factor in factors]
        best = max((betas for betas in hotter if betas.hot < betas.cold), key=merit)
    return best


def best_within(
    peer: Peer, betas: Betas, sweeps: int, seed: int, seconds: float, record: float
) -> tuple[float, float]:
    """The best objective in `seconds`, or the record once met, and the time spent."""
    sign = peer.model.sign
    best, spent = -float("inf"), 0.0
    for read in stream(peer, betas, sweeps, seed, seconds):
        best = max(best, sign * read.objective)
        spent += read.seconds
        if best >= sign * record:
            break
    return sign * best, spent


def tuned_sweeps(
    peer: Peer, betas: Betas, seconds: float, record: float, quick: bool
) -> int:
    """The read length that does best in `seconds`: one long anneal, or restarts."""
    share = 1 / 8 if quick else 1 / 2
    # The cost of a sweep falls as reads lengthen, so it is measured on a long one.
    probe = max(2, min(100_000, int(seconds / 16 / sweep_seconds(peer, betas))))
    whole = seconds * probe / peer.sample(betas, probe, 1, 0)[0].seconds
    outcomes = []
    for restarts in (512, 64, 8, 1):
        trial = max(2, int(whole * share / restarts))
        best, spent = best_within(peer, betas, trial, 0, seconds * share, record)
        sweeps = max(2, int(whole / restarts))
        if best == record and spent < seconds / 64:
            return sweeps
        outcomes.append((peer.model.sign * best, sweeps))
    return max(outcomes)[1]
