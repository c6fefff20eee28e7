"""Runs the learning commands, and reads the models that they save."""

import json
import subprocess
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.suite import BenchError, Suite

Array = NDArray[Any]


def call(suite: Suite, *arguments: object, **options: object) -> dict[str, Any]:
    """The command's JSON, by default on one thread, with `wall_seconds` for the whole process."""
    command = [str(suite.binary), *map(str, arguments), "--json"]
    for option, value in ({"threads": 1} | options).items():
        command += [f"--{option}", str(value)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    wall_seconds = time.perf_counter() - start
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace")
        raise BenchError(f"`{' '.join(command)}` gave {done.returncode}:\n{cause}")
    return {**json.loads(done.stdout), "wall_seconds": wall_seconds}


def save(suite: Suite, name: str, rows: Array) -> Path:
    path = suite.scratch / f"{name}.npy"
    np.save(path, rows.astype(np.int8))
    return path


def read_model(path: Path) -> tuple[Array, Array]:
    """The weights and thresholds of a network file."""
    model = tomllib.loads(path.read_text())
    thresholds = np.array(model["thresholds"])
    weights = np.array(model.get("weights") or np.zeros((len(thresholds),) * 2))
    names = model.get("names") or range(1, len(thresholds) + 1)
    index = {name: at for at, name in enumerate(names)}
    for first, second, weight in model.get("links", []):
        i, j = index[first], index[second]
        weights[i, j] = weights[j, i] = weight
    return weights, thresholds


def write_rbm(path: Path, weights: Array, visible: Array, hidden: Array) -> None:
    """Saves a peer's machine, which has a row of weights for each hidden unit."""
    width, size = len(visible), len(visible) + len(hidden)
    matrix = np.zeros((size, size))
    matrix[width:, :width] = weights
    thresholds = -np.concatenate([visible, hidden]).astype(float)
    path.write_text(
        f"hidden = {list(range(width + 1, size + 1))}\n"
        f"thresholds = {thresholds.tolist()}\n"
        f"weights = {(matrix + matrix.T).tolist()}\n"
    )
