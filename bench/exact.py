"""log Z by enumeration, against NumPy by halves."""

import json
import subprocess
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from bench import peak
from bench.model import Model, Reals, random_qubo
from bench.suite import BenchError, Suite, heading, ratio_cells, row, verdict

TARGET = 5
TOLERANCE = 1e-9
# The entries run to 100. At 100 many states share the weight, and at 1 a few have it all.
CASES = ((26, 100), (26, 10), (26, 1), (28, 100), (30, 100))
# The peer gets the best of these: the units of its second half, and its tile's rows.
TILES = ((9, 64), (10, 64), (10, 256), (12, 16), (13, 16), (13, 128))
TUNING_SIZE = 23
# The peer takes seconds, and its time varies little.
MOST_REPEATS = 3


def _states(size: int) -> Reals:
    return ((np.arange(1 << size)[:, None] >> np.arange(size)) & 1).astype(np.float64)


def by_halves(model: Model, temperature: float, tile: tuple[int, int]) -> float:
    """Each tile of exponents is one matrix product, small enough to stay in cache."""
    matrix = np.zeros((model.size, model.size))
    np.add.at(matrix, (model.rows, model.columns), model.coefficients())
    matrix *= model.sign / temperature
    cut, rows = tile
    right = _states(cut)
    own = ((right @ matrix[:cut, :cut]) * right).sum(axis=1)
    columns = np.vstack([right.T, own])
    across = (matrix + matrix.T)[cut:, :cut]
    bits = np.arange(model.size - cut)
    exponents = np.empty((rows, 1 << cut))
    ones = np.ones(1 << cut)
    parts = []
    for first in range(0, 1 << len(bits), rows):
        left = ((np.arange(first, first + rows)[:, None] >> bits) & 1).astype(float)
        np.matmul(
            np.hstack([left @ across, np.ones((rows, 1))]), columns, out=exponents
        )
        peaks = exponents.max(axis=1)
        exponents -= peaks[:, None]
        sums = np.exp(exponents, out=exponents) @ ones
        logs = np.log(sums) + peaks + ((left @ matrix[cut:, cut:]) * left).sum(axis=1)
        parts.append(logs.max() + np.log(np.exp(logs - logs.max()).sum()))
    return float(np.logaddexp.reduce(parts))


def _peer(
    model: Model, temperature: float, tile: tuple[int, int]
) -> tuple[float, float]:
    start = time.perf_counter()
    log_z = by_halves(model, temperature, tile)
    return time.perf_counter() - start, log_z


def _ours(
    suite: Suite, path: Path, temperature: float, launcher: Sequence[str] = ()
) -> tuple[float, float]:
    command = [*launcher, str(suite.binary), "analyze", str(path), "--json"]
    command += ["--only", "log-z", "--threads", "1", "--temperature", str(temperature)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise BenchError(
            f"`{' '.join(command)}` gave {done.returncode}:\n{done.stderr}"
        )
    return seconds, json.loads(done.stdout)["log_z"]


def run(suite: Suite) -> None:
    heading(
        "log Z of a dense QUBO: million states a second, one thread, our whole command",
        *("units", "T", "boltzkit", "NumPy", "ratio", "target", "result"),
        *("difference", f"within {TOLERANCE:g}", "our peak memory"),
    )
    if suite.only:
        return
    note = suite.scratch / "peak"
    launcher = peak.launcher(note)
    for size, temperature in CASES:
        model = random_qubo(size).shuffled()
        path = suite.scratch / f"exact{size}{model.format.value}"
        model.write(path)
        tile = min(TILES, key=partial(_peer, random_qubo(TUNING_SIZE), temperature))
        runs = [
            (*_ours(suite, path, temperature), *_peer(model, temperature, tile))
            for _ in suite.seeds[: 1 if suite.quick else MOST_REPEATS]
        ]
        seconds, log_z, peer_seconds, peer_log_z = map(median, zip(*runs, strict=True))
        _ours(suite, path, temperature, launcher)
        difference = abs(log_z - peer_log_z)
        row(
            size,
            temperature,
            *(f"{2**size / each / 1e6:.0f}" for each in (seconds, peer_seconds)),
            *ratio_cells(peer_seconds / seconds, TARGET),
            f"{difference:.1g}",
            verdict(difference <= TOLERANCE),
            f"{peak.read(note)[0] / 1e6:.0f} MB",
        )
