"""Runs `boltzkit solve` and rescores all that it returns."""

import json
import math
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.model import Format, Model
from bench.suite import BenchError, Instance, Suite

# G-set and Biq Mac files have the same layout; a qbsolv file declares itself.
FORMAT_OPTIONS = {
    Format.GSET: ["--format", "maxcut"],
    Format.BIQ_MAC: ["--format", "qubo"],
    Format.QBSOLV: [],
}


@dataclass(frozen=True)
class Answer:
    objective: float
    solution: list[int]
    reads: list[float]
    updates: int
    seconds: float  # As reported: from the end of reading the file.
    wall_seconds: float  # The whole process.


def solve(
    suite: Suite, instance: Instance, launcher: Sequence[str] = (), **options: object
) -> Answer:
    """Each keyword is an option of the command: `time=1` gives `--time 1`."""
    model = instance.model
    command = [*launcher, str(suite.binary), "solve", str(instance.path), "--json"]
    command += FORMAT_OPTIONS[model.format]
    if model.maximize and model.format is not Format.GSET:
        command.append("--maximize")
    for option, value in options.items():
        command += [f"--{option}", str(value)]

    # A file, not a pipe, so that the command never waits for this process.
    output = suite.scratch / "answer.json"
    with output.open("wb") as file:
        start = time.perf_counter()
        done = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, check=False)
        wall_seconds = time.perf_counter() - start
    if done.returncode != 0:
        cause = done.stderr.decode(errors="replace")
        raise BenchError(f"`{' '.join(command)}` gave {done.returncode}:\n{cause}")

    report = json.loads(output.read_bytes())
    reads = report.get("reads") or []
    try:
        _check(model, report, reads)
    except ValueError as error:
        raise BenchError(f"`{' '.join(command)}`: {error}") from error
    return Answer(
        report["objective"],
        report["solution"],
        [read["objective"] for read in reads],
        report["updates"],
        report["seconds"],
        wall_seconds,
    )


def _check(model: Model, report: dict[str, Any], reads: list[dict[str, Any]]) -> None:
    if report["sense"] != ("max" if model.maximize else "min"):
        raise ValueError(f"the sense should not be {report['sense']}")
    indices = np.array(report["variables"], dtype=np.int64) - model.format.first_index
    if not np.array_equal(indices, np.arange(model.size)):
        raise ValueError("the variables are not those of the file, in order")
    for read in (report, *reads):
        bits = np.array(read["solution"])
        if len(bits) != model.size or not np.isin(bits, (0, 1)).all():
            raise ValueError("a solution is not one bit for each variable")
        score = model.score(bits.astype(np.int8))
        if not math.isclose(score, read["objective"], rel_tol=1e-10, abs_tol=1e-9):
            raise ValueError(f"reported {read['objective']}, but it scores {score}")
