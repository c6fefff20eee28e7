"""Our answer after a short time against the peers' after a longer one."""

from statistics import median

from bench import ours
from bench.peers import peers_for
from bench.suite import Suite, heading, row, verdict
from bench.tuning import best_within, tuned_betas, tuned_sweeps

QUICK_NAMES = ("G22", "G70", "t3g7_5555", "bqp500-1.sparse", "factoring.qubo")


def run(suite: Suite, our_seconds: float, peer_seconds: float) -> None:
    sampled = suite.quick and not suite.only
    names = suite.select(QUICK_NAMES if sampled else suite.listings)
    seeds = suite.seeds[:1] if sampled else suite.seeds
    heading(
        f"Median objective: one thread, {len(seeds)} seed(s)",
        *("instance", "sense", "best known", f"boltzkit, {our_seconds:g} s"),
        *(f"dwave, {peer_seconds:g} s", f"OpenJij, {peer_seconds:g} s"),
        *("peers' beta range", "our lead", "result"),
    )
    met = 0
    for name in names:
        instance = suite.load(name)
        model = instance.model
        record = suite.listings[name].best
        our_median = median(
            ours.solve(suite, instance, time=our_seconds, threads=1, seed=s).objective
            for s in seeds
        )
        peers = peers_for(model)
        betas = tuned_betas(name, peers[0], suite.quick)
        theirs = []
        for peer in peers:
            sweeps = tuned_sweeps(peer, betas, peer_seconds, record, suite.quick)
            runs = [
                best_within(peer, betas, sweeps, seed, peer_seconds, record)
                for seed in seeds
            ]
            theirs.append(median(objective for objective, _ in runs))
        # Rounded, because sums of real weights depend on their order.
        lead = round(min(model.sign * (our_median - value) for value in theirs), 6)
        met += lead >= 0
        row(
            name,
            "max" if model.maximize else "min",
            *(f"{value:.10g}" for value in (record, our_median, *theirs)),
            f"{betas.hot:.2g} to {betas.cold:.2g}",
            f"{lead:+.10g}" if lead else "0",
            verdict(lead >= 0),
        )
    print(f"\nAt least as good as the better peer on {met} of {len(names)}.")
