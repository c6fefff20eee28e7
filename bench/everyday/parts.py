"""The tables: each case beside its rivals, then the targets that are not about the best value."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, median

from bench.everyday import ours, peers
from bench.everyday.cache import Answer, Cache
from bench.everyday.cases import CASES, Case, problem_of
from bench.everyday.problem import Problem, Score
from bench.everyday.references import reference
from bench.package import install
from bench.suite import Suite, heading, row, verdict

NAMES = list(dict.fromkeys(name for case in CASES.values() for name in case.names))
MOST_PEER_COUPLINGS = 2_500_000
LEAST_SHARE_OF_READS = 0.95
MOST_BYTES = 200e6
LATENESS = 0.1


def _fits_a_qubo(problem: Problem) -> bool:
    sums = [each.terms for each in problem.rows]
    sums += [each.terms for each in problem.squares]
    return sum(len(terms) ** 2 for terms in sums) / 2 <= MOST_PEER_COUPLINGS


def _peer(suite: Suite, case: Case, cache: Cache) -> list[Answer | None]:
    """An answer for each seed. An instance's cases share them: the peer gets its best QUBO."""
    if not _fits_a_qubo(problem_of(case.instance)):
        return []
    easiest = Case(case.family, case.instance, case.instance.qubo_writer)
    forms = easiest, replace(easiest, penalty_factor=100)
    seconds = suite.small_peer_seconds if case.small else suite.peer_seconds

    def compute(seed: int) -> Answer:
        known = reference(case.instance, cache)
        record = known.score if known and known.optimal else None
        return peers.tuned(map(Case.write, forms), seconds, seed, record)

    return [
        cache.get(f"{easiest.name}, {seconds:g} s, seed {seed}", partial(compute, seed))
        for seed in suite.peer_seeds
    ]


def _cell(score: Score, note: str = "") -> str:
    text = f"{score.value:.7g}" + (f", {score.broken} broken" if score.broken else "")
    return f"{text} ({note})" if note else text


def _row(suite: Suite, case: Case, cache: Cache) -> None:
    written = case.write()
    problem = written.problem
    score = ours.default(case, written, suite.seeds)
    rivals: dict[str, Score] = {}
    grid_cell = reference_cell = "–"

    if suite.grid:
        rivals["hand-set"], options = ours.hand_set(case, written, suite.seeds)
        words = (
            f"{name}={value:.3g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in options.items()
        )
        grid_cell = _cell(rivals["hand-set"], ", ".join(words))

    asked = _peer(suite, case, cache)
    peer_cell = "not run" if asked else "too large"
    if methods := {answer.score: answer.method for answer in asked if answer}:
        rivals["peer"] = problem.median(answer.score for answer in asked if answer)
        peer_cell = _cell(rivals["peer"], methods[rivals["peer"]])

    if known := reference(case.instance, cache):
        reference_cell = _cell(known.score, known.method)
        if (allowance := case.instance.allowance) is not None:
            margin = problem.sign * allowance * abs(known.score.value)
            rivals["target"] = Score(known.score.value + margin)
            reference_cell += f"; target {_cell(rivals['target'])}"
    elif case.instance.reference:
        reference_cell = "not run"

    ahead = [n for n, s in rivals.items() if problem.rank(s) < problem.rank(score)]
    faults = ["infeasible"] if score.broken else ahead
    result = verdict(not faults) + (f": {', '.join(faults)}" if faults else "")
    if not faults and "not run" in (peer_cell, reference_cell):
        result += " so far"
    row(
        case.family + (" (held out)" if case.held_out else ""),
        case.name,
        "max" if problem.maximize else "min",
        _cell(score),
        grid_cell,
        peer_cell,
        reference_cell,
        result if rivals or faults else "–",
    )


def _share_of_reads(suite: Suite, case: Case) -> None:
    written, known = case.write(), reference(case.instance, Cache(may_compute=True))
    assert known is not None
    for face, drop_in in ("`solve`", False), ("the dimod drop-in", True):
        share = median(
            fmean(score == known.score for score in ours.reads(written, seed, drop_in))
            for seed in suite.seeds
        )
        row(
            case.name,
            f"optimal among {ours.READS} reads of {ours.SWEEPS} sweeps, {face}",
            f"{share:.1%}",
            f"{LEAST_SHARE_OF_READS:.0%}",
            verdict(share >= LEAST_SHARE_OF_READS),
        )


def _whole_call(suite: Suite, case: Case, package: Path) -> None:
    runs = [ours.whole_call(case, seed, package, suite.scratch) for seed in suite.seeds]
    writing, solving, peak = map(median, zip(*runs, strict=True))
    row(
        case.name,
        f"the whole of `solve(time={ours.SECONDS})`",
        f"{solving:.2f} s, after {writing:.2f} s to write the model",
        f"within {LATENESS:.0%}",
        verdict(solving <= (1 + LATENESS) * ours.SECONDS),
    )
    cells = f"{peak / 1e6:.0f} MB", f"{MOST_BYTES / 1e6:.0f} MB"
    row(case.name, "peak memory of the process", *cells, verdict(peak <= MOST_BYTES))


def _fill(suite: Suite, cases: list[Case], cache: Cache) -> None:
    """What matters most comes first, as the cache can be used while it fills."""
    for case in cases:
        reference(case.instance, cache)
    for case in sorted(cases, key=lambda case: case.small):
        _peer(suite, case, cache)


def run(suite: Suite) -> None:
    cases = [c for c in CASES.values() if not suite.only or c.is_among(suite.only)]
    if not cases:
        return
    cache = Cache(may_compute=suite.peers != "cached")
    if suite.peers == "only":
        _fill(suite, cases, cache)
        return
    package = install(suite)
    heading(
        f"Everyday models, on one thread: medians of {len(suite.seeds)} seed(s), and of "
        f"{len(suite.peer_seeds)} for the peer, which gets just enough penalty, or 100 times "
        "that where it is otherwise infeasible",
        *("family", "case", "sense", f"default, {ours.SECONDS} s"),
        f"hand-set, {ours.GRID_SECONDS} s" if suite.grid else "hand-set: left out",
        f"tuned dwave-samplers, {suite.peer_seconds:g} s "
        f"({suite.small_peer_seconds:g} s on a family's first instance)",
        *("reference", "result"),
    )
    for case in cases:
        _row(suite, case, cache)

    idle = [case for case in cases if case.family == "idle-majority"]
    squared = [case for case in cases if case.instance.name == "modularity-1000"]
    if idle or squared:
        columns = "case", "measure", "boltzkit", "target", "result"
        heading("Everyday models: reads, time and memory", *columns)
    for case in idle:
        _share_of_reads(suite, case)
    for case in squared:
        _whole_call(suite, case, package)
