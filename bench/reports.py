"""The size of `--report`, and the time that it adds, on the largest files."""

import json
import os
import subprocess
import time
from pathlib import Path

from bench.suite import BenchError, Suite, heading, row, verdict

MOST_BYTES = 2e6
MOST_SECONDS = 0.5
REPEATS = 3
# A report's cost follows the size of the result, so the runs are only long enough
# to fill their traces.
RUNS = (
    "solve {data}/maxcut/G81 --sweeps 1000 --reads 16",
    "solve {data}/maxcut/WK2000_1.rud.gz --method gaussian --sweeps 200",
    "solve {data}/qubo/p3000.1.sparse.gz --sweeps 200",
    "solve {data}/tsplib/usa13509.tsp --time 1",
    "solve {data}/qaplib/tai100b.dat --time 0.5",
    "sample {data}/maxcut/G81 --sweeps 200",
    "train {data}/learn/dna.train.data.gz --hidden 200 --time 1 -o model.safetensors",
    "score model.safetensors {data}/learn/dna.test.data.gz --sweeps 20",
    "train {data}/learn/plants.train.data.gz --time 1 -o model.safetensors",
    "recall model.safetensors {data}/learn/plants.test.data.gz",
)


def _overhead(suite: Suite, words: list[str]) -> float:
    """The seconds of a whole command, less those of its run."""
    began = time.perf_counter()
    done = subprocess.run(
        [suite.binary.resolve(), *words, "--json", "--seed", "1", "--threads", "1"],
        cwd=suite.scratch,
        capture_output=True,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - began
    if done.returncode != 0:
        raise BenchError(done.stderr)
    return seconds - float(json.loads(done.stdout)["seconds"])


def run(suite: Suite) -> None:
    if suite.only:
        return
    heading("Reports", "command", "size", "time added", "under 2 MB and 0.5 s")
    data = Path(os.environ["BOLTZKIT_DATA"]).resolve()
    for line in RUNS:
        words = [word.format(data=data) for word in line.split()]
        bare, reported = (
            min(_overhead(suite, words + more) for _ in range(REPEATS))
            for more in ([], ["--report", "report.html"])
        )
        size = (suite.scratch / "report.html").stat().st_size
        added = max(reported - bare, 0)
        row(
            f"`{line.replace('{data}/', '')}`",
            f"{size / 1e6:.2f} MB",
            f"{added:.2f} s",
            verdict(size < MOST_BYTES and added < MOST_SECONDS),
        )
