"""Exact Gibbs updates against dwave-samplers, and the Gaussian machine's cuts."""

import json
import subprocess
from statistics import median

from bench import ours
from bench.peers import Betas, Dwave
from bench.suite import Instance, Suite, heading, ratio_cells, row, verdict

# Each instance's beta, in the units of its Ising model, and the sweeps of a chain.
GIBBS = {"G22": (0.25, 1000), "K2000": (0.02, 300)}
GIBBS_TARGET = 10
CHAINS = 128
PEER_CHAINS = 2
GAUSSIAN = ("G1", "G22", "G55", "K2000")
GAUSSIAN_TARGET = 0.997


def _our_rate(
    suite: Suite, instance: Instance, beta: float, sweeps: int, seed: int
) -> float:
    options = {
        "format": "maxcut",
        "method": "gibbs",
        "temperature": instance.model.temperature(beta),
        "burn-in": sweeps,
        "thin": 1,
        "reads": CHAINS,
        "threads": 1,
        "seed": seed,
    }
    command = [str(suite.binary), "sample", str(instance.path), "--json"]
    command += [f"--{name}={value}" for name, value in options.items()]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return float(report["updates"] / report["seconds"])


def _gibbs(suite: Suite) -> None:
    heading(
        "Million exact Gibbs updates a second, one thread",
        *("instance", "beta", "boltzkit", "dwave", "ratio", "target", "result"),
    )
    for name in suite.select(GIBBS):
        instance = suite.load(name)
        beta, sweeps = GIBBS[name]
        peer = Dwave(instance.model, criterion="Gibbs")
        our_rates, their_rates = [], []
        for seed in suite.seeds:
            our_rates.append(_our_rate(suite, instance, beta, sweeps, seed))
            reads = peer.sample(Betas(beta, beta), sweeps, PEER_CHAINS, seed)
            updates = PEER_CHAINS * sweeps * instance.model.size
            their_rates.append(updates / sum(read.seconds for read in reads))
        rate, theirs = median(our_rates), median(their_rates)
        cells = f"{rate / 1e6:.1f}", f"{theirs / 1e6:.1f}"
        row(name, beta, *cells, *ratio_cells(rate / theirs, GIBBS_TARGET))


def _gaussian(suite: Suite) -> None:
    heading(
        "The Gaussian machine's median cut after 1 s, one thread",
        *("instance", "cut", "best known", "share", "target", "result"),
    )
    for name in suite.select(GAUSSIAN):
        instance, record = suite.load(name), suite.listings[name].best
        cut = median(
            ours.solve(
                suite, instance, method="gaussian", time=1, threads=1, seed=seed
            ).objective
            for seed in suite.seeds
        )
        shares = f"{cut / record:.2%}", f"{GAUSSIAN_TARGET:.1%}"
        met = verdict(cut >= GAUSSIAN_TARGET * record)
        row(name, f"{cut:g}", f"{record:g}", *shares, met)


def run(suite: Suite) -> None:
    _gibbs(suite)
    _gaussian(suite)
