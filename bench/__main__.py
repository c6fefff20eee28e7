"""The command line of the benchmark."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from bench import (
    command,
    equilibrium,
    exact,
    functions,
    gpu,
    machines,
    package,
    quality,
    rate,
    records,
    reports,
    threads,
    tours,
    tts,
)
from bench.constrained import parts as constraints
from bench.constrained import rules
from bench.costs import calls, families, shops
from bench.everyday import parts as everyday
from bench.expensive import parts as expensive
from bench.learning import density, generated, links, rbm, tables, training_threads
from bench.mixed import parts as reals
from bench.polynomials import parts as polynomials
from bench.routes import parts as routes
from bench.suite import GENERATED, BenchError, Suite, read_listings
from bench.width import parts as width

PARTS: dict[str, Callable[[Suite], None]] = {
    "rate": rate.against_peers,
    "tts": tts.run,
    "quality": partial(quality.run, our_seconds=0.5, peer_seconds=2),
    "head-start": partial(quality.run, our_seconds=0.25, peer_seconds=5),
    "threads": threads.run,
    "command": command.run,
    "records": records.run,
    "reports": reports.run,
    "fresh": records.against_plain,
    "machines": machines.run,
    "exact": exact.run,
    "equilibrium": equilibrium.run,
    "functions": functions.run,
    "budgets": expensive.run_budgets,
    "fitting": expensive.run_fitting,
    "workers": expensive.run_workers,
    "tours": tours.run_tours,
    "assignments": tours.run_assignments,
    "constraints": constraints.run,
    "rules": rules.run,
    "training-threads": training_threads.run,
    "likelihood": density.likelihood,
    "importance": density.importance,
    "filling": tables.filling,
    "predicting": tables.predicting,
    "drawing": tables.drawing,
    "memories": generated.memories,
    "pictures": generated.pictures,
    "growth": generated.growth,
    "python": package.run,
    "width": width.run,
}
# Their peers are large or slow, so they are installed and run only on request.
ON_REQUEST = {
    "rbm": rbm.run,
    "sklearn": package.run_rbm,
    "couplings": generated.couplings,
    "links": links.run,
    "gpu": gpu.run,
    "everyday": everyday.run,
    "routes": routes.run_files,
    "route-costs": routes.run_costs,
    "reals": reals.run,
    "shops": shops.run,
    "cost-calls": calls.run,
    "cost-families": families.run,
    "polynomials": polynomials.run,
}
ENVIRONMENT = """environment:
  BOLTZKIT_DATA          folder with maxcut/, qubo/, tsplib/ and qaplib/, each with a
                         best-known.csv (columns file, sense, best) and its files,
                         lp/ and mixed/ with the MIPLIB and QPLIB models, graphs/ for everyday, shop/,
                         routes/ with NAME.{vrp,txt}.gz and NAME.sol,
                         maxsat/ for polynomials,
                         equilibrium/ with networks and a SOURCES.md of their log Z,
                         and learn/ with NAME.{train,valid,test}.data.gz
  BOLTZKIT_ADAPTER       number of the adapter for gpu, instead of the best
  BOLTZKIT_BIN           binary to measure, instead of building one
  BOLTZKIT_PACKAGE       folder with the Python package, instead of building it
  BOLTZKIT_BENCH_CACHE   file that keeps the peers' answers in everyday and tours
  BOLTZKIT_BENCH_PYTHON  interpreter that has the peers, instead of .venv-bench"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Prints boltzkit's figures beside its peers', as Markdown.",
        epilog=ENVIRONMENT,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    parts = f"{', '.join(PARTS)} (default: all); on request {', '.join(ON_REQUEST)}"
    add("parts", nargs="*", metavar="PART", help=parts)
    add(
        "--only",
        default="",
        metavar="NAME,..",
        help="instances or jobs, as the tables name",
    )
    add("--seeds", type=int, metavar="N", help="default 5, or 3 if quick; tts runs 4N")
    add("--quick", action="store_true", help="rough figures, sooner")
    add(
        "--rate-sweeps",
        type=int,
        default=1000,
        metavar="N",
        help="sweeps of each read in rate (default 1000, as the peers have)",
    )
    add(
        "--tts-cap",
        type=float,
        default=2.0,
        metavar="S",
        help="our --time in tts (default 2)",
    )
    add = parser.add_argument_group(
        "everyday",
        "--only takes cases, instances, families, small, large, tuning and held-out",
    ).add_argument
    add("--no-grid", action="store_true", help="leave out the hand-set options")
    add(
        "--peers",
        choices=("run", "cached", "only"),
        default="run",
        help="run those not in the cache (default), run none, or only fill the cache",
    )
    add("--peer-seconds", type=float, default=20, metavar="S", help="default 20")
    add(
        "--small-peer-seconds",
        type=float,
        metavar="S",
        help="on each family's small instance (default: --peer-seconds)",
    )
    add("--peer-seeds", type=int, metavar="N", help="default: --seeds")
    return parser


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2] for line in lines if line.startswith("model name"))
    return next(names, platform.machine()).strip()


def main() -> None:
    parser = _parser()
    args = parser.parse_intermixed_args()
    seeds = (3 if args.quick else 5) if args.seeds is None else args.seeds
    for option, value in vars(args).items():
        if type(value) in (int, float) and value <= 0:
            parser.error(f"--{option.replace('_', '-')} must be positive")
    if args.peers != "run" and not os.environ.get("BOLTZKIT_BENCH_CACHE"):
        parser.error("set BOLTZKIT_BENCH_CACHE; --help describes it")
    parts = PARTS | ON_REQUEST
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no part {min(unknown)}; choose from {', '.join(parts)}")
    for variable in ("BOLTZKIT_DATA", "BOLTZKIT_BIN"):
        if not os.environ.get(variable):
            parser.error(f"set {variable}; --help describes it")
    listings = read_listings(Path(os.environ["BOLTZKIT_DATA"]))
    only = [name for name in args.only.split(",") if name]
    names = [*listings, *GENERATED, *functions.NAMES, *tours.NAMES, *density.NAMES]
    names += package.NAMES
    names += [*tables.NAMES, *training_threads.CASES]
    names += links.NAMES
    names += [*shops.SHOPS, *families.NAMES]
    names += equilibrium.NAMES
    names += expensive.NAMES
    names += width.NAMES
    names += threads.NAMES
    names += constraints.NAMES
    names += reals.NAMES
    names += everyday.NAMES
    names += routes.NAMES
    names += polynomials.NAMES
    if unknown := set(only) - set(names):
        parser.error(f"no instance {min(unknown)}; choose from {', '.join(names)}")

    print(
        f"{_processor()}; dwave-samplers {version('dwave-samplers')}, "
        f"OpenJij {version('openjij')}; {seeds} seed(s); variables shuffled."
    )
    if args.quick:
        print(
            "\n**Quick mode:** fewer seeds, less tuning of the peers and only some "
            "files for quality. The figures are rough."
        )
    with tempfile.TemporaryDirectory(prefix="boltzkit-bench-") as scratch:
        suite = Suite(
            binary=Path(os.environ["BOLTZKIT_BIN"]),
            scratch=Path(scratch),
            listings=listings,
            only=only,
            seeds=range(1, seeds + 1),
            quick=args.quick,
            rate_sweeps=args.rate_sweeps,
            tts_cap=args.tts_cap,
            grid=not args.no_grid,
            peers=args.peers,
            peer_seconds=args.peer_seconds,
            small_peer_seconds=args.small_peer_seconds or args.peer_seconds,
            peer_seeds=range(1, (args.peer_seeds or seeds) + 1),
        )
        for part in args.parts or PARTS:
            parts[part](suite)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
