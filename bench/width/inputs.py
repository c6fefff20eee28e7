"""The generated inputs. The large one of each kind has ten times the numbers of the usual one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.constrained.programs import Program, Row
from bench.model import Format, Model, Reals, random_graph
from bench.permutations import Assignment, Tour

COLUMNS = 100


@dataclass(frozen=True)
class Sizes:
    """A small size, a usual one and a large one."""

    counts: tuple[int, int, int]
    unit: str

    def __str__(self) -> str:
        return " / ".join(f"{count:,}" for count in self.counts) + f" {self.unit}"


SPARSE = Sizes((100, 20_000, 200_000), "variables, with three links for each")
DENSE = Sizes((30, 630, 2000), "variables, all linked")
LISTED = Sizes((3, 15, 18), "units, so eight times the states")
CITIES = Sizes((50, 10_000, 100_000), "cities")
DISTANCES = Sizes((20, 630, 2000), "cities in a matrix")
FACILITIES = Sizes((12, 80, 250), "facilities")
COVER = Sizes((100, 10_000, 100_000), "variables, each in ten rows")
DIMENSIONS = Sizes((2, 30, 300), "dimensions")
ROWS = Sizes((200, 5000, 50_000), f"rows of {COLUMNS} bits")
PIXELS = Sizes((64, 320, 1000), "units, with a pattern for every ten")
STEPS = Sizes((10, 100, 1000), "sweeps of 100 moves")


def sparse(size: int) -> Model:
    return random_graph(size, 3 * size, real_weights=True)


def dense(size: int) -> Model:
    rows, columns = np.triu_indices(size)
    entries = np.random.default_rng(size).integers(-99, 100, len(rows)) / 100
    return Model(Format.QBSOLV, size, rows, columns, entries, maximize=False).shuffled()


def matrix(size: int) -> Reals:
    model, square = dense(size), np.zeros((size, size))
    square[model.rows, model.columns] = model.entries
    return square


def states(reads: int, size: int) -> NDArray[np.int8]:
    return np.random.default_rng(size).integers(2, size=(reads, size), dtype=np.int8)


def cities(size: int) -> Tour:
    """Towns of about a hundred cities each."""
    random = np.random.default_rng(size)
    towns = random.uniform(0, 1e6, (size // 100 + 1, 2))
    points = random.choice(towns, size) + random.normal(0, 1e4, (size, 2))
    return Tour("EUC_2D", points.round())


def distances(size: int) -> Tour:
    return Tour("EXPLICIT", cities(size).matrix().astype(np.float64))


def facilities(size: int) -> Assignment:
    flows = np.triu(np.random.default_rng(size).integers(100, size=(size, size)), 1)
    return Assignment(flows + flows.T, cities(size).matrix() // 1000)


def cover(size: int) -> Program:
    """Sets with costs, and elements that are each in 50 of them."""
    random = np.random.default_rng(size)
    names = [f"x{index}" for index in range(size)]
    picks = (random.choice(size, 50, replace=False).tolist() for _ in range(size // 5))
    rows = [Row({names[index]: 1 for index in pick}, low=1) for pick in picks]
    costs = random.integers(1, 101, size).tolist()
    return Program(dict.fromkeys(names, 1), dict(zip(names, costs, strict=True)), rows)


def rows(count: int) -> NDArray[np.int8]:
    """Noisy copies of twenty prototypes, which are the same at every size."""
    random = np.random.default_rng(0)
    chances = random.beta(0.5, 1.5, (20, COLUMNS))
    return (random.random((count, COLUMNS)) < random.choice(chances, count)).astype(
        np.int8
    )


def gaps(count: int) -> Reals:
    """The same rows, with one cell in twenty unknown."""
    unknown = np.random.default_rng(count).random((count, COLUMNS)) < 0.05
    return np.where(unknown, np.nan, rows(count))


def patterns(size: int) -> NDArray[np.int8]:
    return states(size // 10, size)


def cues(size: int) -> NDArray[np.int8]:
    """The patterns, with one bit in ten flipped."""
    flips = np.random.default_rng(0).random((size // 10, size)) < 0.1
    return patterns(size) ^ flips
