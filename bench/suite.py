"""What every part shares: the settings, the instances and the printed table."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from bench.fresh import FRESH
from bench.model import Model, random_graph, random_qubo, read

SHORT_NAMES = {"WK2000_1.rud.gz": "K2000", "bqp1000_1.qubo": "bqp1000-1"}
GENERATED = {
    "sparse-real": lambda: random_graph(5_000, 15_000, real_weights=True),
    "qubo20": lambda: random_qubo(20),
    "million": lambda: random_graph(1_000_000, 3_000_000, real_weights=False),
    **FRESH,
}


class BenchError(Exception):
    """A solver failed, or gave an answer that does not check."""


@dataclass(frozen=True)
class Listing:
    """A row of a best-known.csv."""

    path: Path
    maximize: bool
    best: float


@dataclass(frozen=True)
class Instance:
    """A shuffled model, and the file that holds it."""

    name: str
    model: Model
    path: Path


@dataclass(frozen=True)
class Suite:
    binary: Path
    scratch: Path
    listings: dict[str, Listing]
    only: list[str]
    seeds: range
    quick: bool
    rate_sweeps: int
    tts_cap: float
    grid: bool
    peers: str
    peer_seconds: float
    small_peer_seconds: float
    peer_seeds: range

    def select(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if not self.only or name in self.only]

    def load(self, name: str) -> Instance:
        if name in GENERATED:
            model = GENERATED[name]().shuffled()
        elif listing := self.listings.get(name):
            model = read(listing.path, listing.maximize).shuffled()
        else:
            raise BenchError(f"{name} is in no best-known.csv under BOLTZKIT_DATA")
        path = self.scratch / (name + model.format.value)
        if not path.exists():
            model.write(path)
        return Instance(name, model, path)


def read_listings(data: Path) -> dict[str, Listing]:
    listings = {}
    for folder in (data / "maxcut", data / "qubo"):
        with (folder / "best-known.csv").open() as file:
            for entry in csv.DictReader(file):
                name = entry["file"]
                listings[SHORT_NAMES.get(name, name)] = Listing(
                    folder / name, entry["sense"] == "max", float(entry["best"])
                )
    return listings


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def ratio_cells(ratio: float, target: float) -> tuple[str, str, str]:
    return f"{ratio:.2f}×", f"{target:g}×", verdict(ratio >= target)
