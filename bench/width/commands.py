"""Each subcommand as a whole process: reading, a counted run on one thread, and writing."""

import subprocess
import time
import tomllib
from collections.abc import Callable
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench import peak
from bench.suite import BenchError, Suite
from bench.width import inputs
from bench.width.inputs import Sizes
from bench.width.table import Cost, Table

REPORT = " --report page.html"
RASTRIGIN = inputs.RASTRIGIN + " --var x[1..{size}]=-5..5"
FIT = inputs.WAVE + " --var a,b,c=0..5 --data decay.csv --evaluations 200"


def _save_table(path: Path, cells: Any) -> None:
    header = ",".join(f"c{column}" for column in range(cells.shape[1]))
    words = np.array(["0", "1", "?"])[np.nan_to_num(cells, nan=2).astype(int)]
    path.write_text("\n".join([header, *map(",".join, words.tolist())]))


def _save_columns(path: Path, columns: dict[str, Any], unknown: float = 0) -> None:
    cells = np.column_stack([each.astype(str) for each in columns.values()])
    cells[np.random.default_rng(0).random(cells.shape) < unknown] = "?"
    path.write_text("\n".join(map(",".join, [list(columns), *cells.tolist()])))


def _save_clauses(path: Path, count: int) -> None:
    header = f"p cnf {count // 5} {count}"
    np.savetxt(path, inputs.clauses(count), "%d %d %d 0", header=header, comments="")


def _save_weighted_clauses(path: Path, count: int) -> None:
    cells = np.column_stack([np.arange(count) % 9 + 1, inputs.clauses(count)])
    np.savetxt(path, cells, "%d %d %d %d 0")


def _customers(size: int) -> Any:
    each = inputs.deliveries(size)
    assert each.times is not None
    return np.column_stack([each.points, each.demands, each.times])


def _save_customers(path: Path, size: int) -> None:
    header = "x,y,demand,ready,due,service"
    np.savetxt(path, _customers(size), "%d", ",", header=header, comments="")


def _save_solomon(path: Path, size: int) -> None:
    cells = np.column_stack([np.arange(size + 1), _customers(size)])
    header = f"random\nVEHICLE\nNUMBER CAPACITY\n{size} 200\nCUSTOMER"
    np.savetxt(path, cells, "%d", header=header, comments="")


def _save_roads(path: Path, size: int) -> None:
    np.savetxt(
        path, inputs.roads(size), "%d", ",", header="from,to,distance", comments=""
    )


FILES: dict[str, Callable[[Path, int], object]] = {
    "graph.rud": lambda path, size: inputs.sparse(size).write(path),
    "dense.qubo": lambda path, size: inputs.dense(size).write(path),
    "matrix.csv": lambda path, size: np.savetxt(path, inputs.matrix(size), "%g", ","),
    "state.txt": lambda path, size: np.savetxt(path, inputs.states(1, size), "%d"),
    "cities.tsp": lambda path, size: path.write_text(inputs.cities(size).text()),
    "matrix.tsp": lambda path, size: path.write_text(inputs.distances(size).text()),
    "flows.dat": lambda path, size: path.write_text(inputs.facilities(size).text()),
    "cover.lp": lambda path, size: inputs.cover(size).write(path),
    "rows.csv": lambda path, size: _save_table(path, inputs.rows(size)),
    "gaps.csv": lambda path, size: _save_table(path, inputs.gaps(size)),
    "patterns.csv": lambda path, size: _save_table(path, inputs.patterns(size)),
    "cues.csv": lambda path, size: _save_table(path, inputs.cues(size)),
    "strip.rud": lambda path, size: inputs.strip(size).write(path),
    "clauses.cnf": _save_clauses,
    "clauses.wcnf": _save_weighted_clauses,
    "products.hubo": lambda path, size: np.savetxt(
        path, inputs.products(size), "%d", header="vartype=SPIN"
    ),
    "fleet.vrp": lambda path, size: path.write_text(inputs.deliveries(size).text()),
    "customers.csv": _save_customers,
    "solomon.txt": _save_solomon,
    "roads.csv": _save_roads,
    "lots.lp": lambda path, size: inputs.lots(size).write(path),
    "decay.csv": lambda path, size: _save_columns(path, inputs.decay(size)),
    "mixed.csv": lambda path, size: _save_columns(path, inputs.mixed_columns(size)),
    "mixed-gaps.csv": lambda path, size: _save_columns(
        path, inputs.mixed_columns(size), 0.05
    ),
    "family.fasta": lambda path, size: path.write_text(inputs.alignment(size)),
}
# Files that the command makes.
MADE = {
    "graph.toml": "convert graph.rud --format maxcut -o graph.toml",
    "cities.tour": "solve cities.tsp --sweeps 1 -o cities.tour",
    "plain.lp": "convert cover.lp -o plain.lp",
    "point.json": "solve plain.lp --sweeps 1 -o point.json",
    "rbm.toml": "train rows.csv --hidden 12 --epochs 1 --estimator persistent -o rbm.toml",
    "memory.safetensors": "memorize patterns.csv --rule hebb -o memory.safetensors",
    "model.json": "solve clauses.cnf --sweeps 0 -o model.json",
    "spins.json": "solve products.hubo --sweeps 0 -o spins.json",
    "routes.sol": "solve fleet.vrp --sweeps 1 -o routes.sol",
    "plan.json": "solve lots.lp --sweeps 0 -o plan.json",
    "mixed.toml": "train mixed.csv --epochs 2 -o mixed.toml",
}


# A peer's name, and its way to read an input in a folder. It does no more than read.
Reader = tuple[str, Callable[[Path], object]]


class Job(NamedTuple):
    name: str
    line: str
    peer: Reader | None = None


def _loadtxt(name: str, **keywords: Any) -> Reader:
    return "`numpy.loadtxt`", lambda folder: np.loadtxt(folder / name, **keywords)


TOMLLIB: Reader = (
    "`tomllib`",
    lambda folder: tomllib.loads((folder / "graph.toml").read_text()),
)


def _reader(
    name: str, module: str, read: Callable[[Any, str], object], file: str
) -> Reader:
    return name, lambda folder: read(import_module(module), str(folder / file))


def _highs(module: Any, path: str) -> object:
    solver = module.Highs()
    solver.silent()
    if solver.readModel(path) != module.HighsStatus.kOk:
        raise BenchError(f"HiGHS cannot read {path}")
    return solver


PYSAT = _reader(
    "PySAT", "pysat.formula", lambda sat, path: sat.CNF(path), "clauses.cnf"
)
VRPLIB = _reader(
    "vrplib",
    "vrplib",
    lambda vrplib, path: vrplib.read_instance(path, compute_edge_weights=False),
    "fleet.vrp",
)

GRAPH = "graph.rud --format maxcut"
JOBS: dict[Sizes, list[Job]] = {
    inputs.SPARSE: [
        Job("solve-sparse", f"solve {GRAPH} --sweeps 100 -o best.json"),
        Job("report-sparse", f"solve {GRAPH} --sweeps 100" + REPORT),
        Job(
            "sample-sparse", f"sample {GRAPH} --temperature 3 --reads 100 -o draws.csv"
        ),
        Job(
            "evaluate-sparse",
            f"evaluate {GRAPH} state.txt",
            _loadtxt("graph.rud", skiprows=1),
        ),
        Job("evaluate-toml", "evaluate graph.toml state.txt", TOMLLIB),
        Job("convert-sparse", f"convert {GRAPH} -o other.toml"),
    ],
    inputs.DENSE: [
        Job("solve-dense", "solve dense.qubo --sweeps 100"),
        Job("sample-dense", "sample dense.qubo --temperature 50 --reads 1000"),
        Job(
            "evaluate-dense",
            "evaluate dense.qubo state.txt",
            _loadtxt("dense.qubo", skiprows=1),
        ),
        Job(
            "evaluate-csv",
            "evaluate matrix.csv state.txt --format qubo",
            _loadtxt("matrix.csv", delimiter=","),
        ),
        Job("convert-dense", "convert dense.qubo -o other.csv"),
    ],
    inputs.LISTED: [
        Job("analyze", "analyze dense.qubo --steps 20"),
        Job("report-analyze", "analyze dense.qubo --steps 20" + REPORT),
        Job("sample-exact", "sample dense.qubo --reads 10000"),
    ],
    inputs.CITIES: [
        Job("tour", "solve cities.tsp --sweeps 5 -o best.tour"),
        Job("report-tour", "solve cities.tsp --sweeps 5" + REPORT),
        Job(
            "evaluate-tour",
            "evaluate cities.tsp cities.tour",
            _loadtxt("cities.tsp", skiprows=4),
        ),
    ],
    inputs.DISTANCES: [
        Job("tour-matrix", "solve matrix.tsp --sweeps 5"),
        Job("tour-roads", "solve roads.csv --sweeps 5"),
    ],
    inputs.FACILITIES: [
        Job("assign", "solve flows.dat --sweeps 100"),
        Job("report-assign", "solve flows.dat --sweeps 100" + REPORT),
    ],
    inputs.COVER: [
        Job("constrained", "solve cover.lp --sweeps 5 -o best.json"),
        Job("report-constrained", "solve cover.lp --sweeps 5" + REPORT),
        Job(
            "evaluate-lp",
            "evaluate plain.lp point.json",
            _reader("HiGHS", "highspy", _highs, "plain.lp"),
        ),
        Job("convert-mps", "convert cover.lp -o other.mps"),
    ],
    inputs.RULES: [Job("convert-qubo", "convert cover.lp -o other.qubo")],
    inputs.PERIODS: [
        Job("reals", "solve lots.lp --sweeps 20 -o best.json"),
        Job("report-reals", "solve lots.lp --sweeps 20" + REPORT),
        Job(
            "evaluate-reals",
            "evaluate lots.lp plan.json",
            _reader("HiGHS", "highspy", _highs, "lots.lp"),
        ),
    ],
    inputs.CLAUSES: [
        Job("clauses", "solve clauses.cnf --sweeps 2 -o best.json"),
        Job("report-clauses", "solve clauses.cnf --sweeps 2" + REPORT),
        Job("evaluate-cnf", "evaluate clauses.cnf model.json", PYSAT),
        Job("evaluate-wcnf", "evaluate clauses.wcnf model.json"),
        Job("convert-cnf", "convert clauses.cnf -o other.wcnf"),
        Job("products", "solve products.hubo --sweeps 2 -o best.json"),
        Job(
            "evaluate-hubo",
            "evaluate products.hubo spins.json",
            _loadtxt("products.hubo"),
        ),
    ],
    inputs.CUSTOMERS: [
        Job("routes", "solve fleet.vrp --sweeps 100 -o best.sol"),
        Job(
            "routes-table",
            "solve customers.csv --capacity 200 --sweeps 100 -o best.csv",
        ),
        Job("report-routes", "solve fleet.vrp --sweeps 100" + REPORT),
        Job("evaluate-routes", "evaluate fleet.vrp routes.sol", VRPLIB),
        Job("evaluate-solomon", "evaluate solomon.txt routes.sol"),
    ],
    inputs.GRIDS: [
        Job("solve-narrow", "solve strip.rud"),
        Job("sample-narrow", "sample strip.rud --reads 1000"),
        Job("scan-narrow", "scan strip.rud --temperature 0.5..3 --points 5"),
    ],
    inputs.GLASSES: [
        Job(
            "scan",
            f"scan {GRAPH} --temperature 1..3 --points 5 --sweeps 100 -o scan.csv",
        ),
        Job(
            "report-scan",
            f"scan {GRAPH} --temperature 1..3 --points 5 --sweeps 100" + REPORT,
        ),
    ],
    inputs.MEASUREMENTS: [
        Job("fit", f"minimize {FIT}"),
        Job("report-fit", f"minimize {FIT}" + REPORT),
    ],
    inputs.DIMENSIONS: [
        Job("minimize", f"minimize {RASTRIGIN} --evaluations 100000"),
        Job("report-minimize", f"minimize {RASTRIGIN} --evaluations 100000" + REPORT),
    ],
    inputs.ROWS: [
        Job("train-visible", "train rows.csv --epochs 10 -o model.toml"),
        Job("train-hidden", "train rows.csv --hidden 100 --epochs 5 -o model.toml"),
        Job(
            "report-train",
            "train rows.csv --hidden 100 --epochs 5 -o model.toml" + REPORT,
        ),
        Job(
            "score",
            "score rbm.toml rows.csv",
            _loadtxt("rows.csv", delimiter=",", skiprows=1),
        ),
        Job("score-gaps", "score rbm.toml gaps.csv"),
        Job("recall-gaps", "recall rbm.toml gaps.csv -o filled.csv"),
        Job("edges", "train rows.csv --epochs 1 -o model.toml --edges edges.csv"),
        Job(
            "bootstrap",
            "train rows.csv --epochs 1 -o model.toml --edges edges.csv --bootstrap 5",
        ),
    ],
    inputs.MIXED_ROWS: [
        Job("train-levels", "train mixed.csv --epochs 2 -o model.toml"),
        Job("train-classes", "train mixed.csv --classes 20 --epochs 5 -o model.toml"),
        Job("score-levels", "score mixed.toml mixed.csv --sweeps 100"),
        Job("recall-levels", "recall mixed.toml mixed-gaps.csv -o filled.csv"),
        Job("sample-levels", "sample mixed.toml --reads {size} -o draws.csv"),
    ],
    inputs.SEQUENCES: [
        Job(
            "alignment",
            "train family.fasta --epochs 2 -o model.safetensors --edges edges.csv",
        ),
    ],
    inputs.PIXELS: [
        Job("memorize", "memorize patterns.csv -o model.toml"),
        Job("recall", "recall memory.safetensors cues.csv -o cleaned.csv"),
        Job("report-recall", "recall memory.safetensors cues.csv" + REPORT),
    ],
}
NAMES = [job.name for jobs in JOBS.values() for job in jobs]


def _run(suite: Suite, folder: Path, size: int, line: str) -> Cost:
    """Makes the files that `line` reads, and then runs it."""
    words = line.format(size=size).split()
    for before, name in pairwise(words):
        if before != "-o" and not (folder / name).exists():
            if name in FILES:
                FILES[name](folder / name, size)
            elif name in MADE:
                _run(suite, folder, size, MADE[name])
    if words[0] not in ("evaluate", "convert"):
        words += ["--threads", "1"] + ["--seed", "1"] * (words[0] != "analyze")
    note = folder / "peak"
    done = subprocess.run(
        [*peak.launcher(note), suite.binary.resolve(), *words],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    # So short a run may leave a constraint broken, which is code 3.
    if done.returncode not in (0, 3):
        raise BenchError(f"`{line}` gave {done.returncode}:\n{done.stderr}")
    most, seconds = peak.read(note)
    return Cost(seconds, most / 1e6)


def run(suite: Suite) -> None:
    table = Table("Each command: processor time and peak memory, on one thread")
    for kind, (sizes, jobs) in enumerate(JOBS.items()):
        folders = [suite.scratch / f"width-{kind}-{size}" for size in sizes.counts]
        for job in (job for job in jobs if suite.select([job.name])):
            costs, peer = [], None
            for folder, size in zip(folders, sizes.counts, strict=True):
                folder.mkdir(exist_ok=True)
                costs.append(_run(suite, folder, size, job.line))
            if job.peer:
                # The first call may import the peer.
                job.peer[1](folders[0])
                began = time.process_time()
                job.peer[1](folders[-1])
                peer = job.peer[0], time.process_time() - began
            table.add(job.name, sizes, costs, peer)
