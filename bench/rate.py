"""Attempted updates a second of plain annealing, against the peers."""

from statistics import fmean, median

from bench import ours
from bench.peers import Betas, peers_for
from bench.suite import BenchError, Instance, Suite, heading, ratio_cells, row
from bench.tuning import tuned_betas

READS = 64
# The peers anneal one read at a time, so their rate does not depend on the number.
PEER_READS = 4
TARGETS = {
    "G1": 25,
    "G22": 40,
    "G55": 80,
    "G81": 80,
    "K2000": 15,
    "t3g7_5555": 15,
    "sparse-real": 15,
}


def anneal(
    suite: Suite, instance: Instance, betas: Betas, **options: int
) -> tuple[float, ours.Answer]:
    """Our update rate on a peer's schedule, counting only replicas that are returned."""
    model = instance.model
    answer = ours.solve(
        suite,
        instance,
        (),
        method="anneal",
        cooling="geometric",
        hot=model.temperature(betas.hot),
        cold=model.temperature(betas.cold),
        **options,
    )
    if len(answer.reads) != options["reads"]:
        raise BenchError(f"{instance.name}: {len(answer.reads)} reads for {options}")
    updates = min(answer.updates, len(answer.reads) * options["sweeps"] * model.size)
    return updates / answer.seconds, answer


def against_peers(suite: Suite) -> None:
    heading(
        f"Million updates a second: one thread, {READS} reads, the same schedule",
        *("instance", "sweeps", "boltzkit", "dwave", "OpenJij"),
        *("mean read: ours / peers'", "ratio", "target", "result"),
    )
    for name in suite.select(TARGETS):
        instance = suite.load(name)
        model = instance.model
        peers = peers_for(model)
        betas = tuned_betas(name, peers[0], suite.quick)
        sweeps = suite.rate_sweeps
        rates, our_means, their_means = [], [], []
        # Taking turns spreads any drift in the machine's speed over all three.
        for seed in suite.seeds:
            rate, answer = anneal(
                suite, instance, betas, reads=READS, sweeps=sweeps, threads=1, seed=seed
            )
            runs = [peer.sample(betas, sweeps, PEER_READS, seed) for peer in peers]
            times = [sum(read.seconds for read in run) for run in runs]
            rates.append([rate, *(PEER_READS * sweeps * model.size / t for t in times)])
            # Like objectives show that the two schedules really are the same.
            our_means.append(fmean(answer.reads))
            their_means.append(fmean(read.objective for run in runs for read in run))
        medians = [median(column) for column in zip(*rates, strict=True)]
        row(
            name,
            sweeps,
            *(f"{rate / 1e6:.1f}" for rate in medians),
            f"{median(our_means):.6g} / {median(their_means):.6g}",
            *ratio_cells(medians[0] / max(medians[1:]), TARGETS[name]),
        )
