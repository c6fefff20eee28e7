"""The generated inputs. The large one of each kind has ten times the numbers of the usual one."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.constrained.programs import Program, Row
from bench.mixed.models import MixedModel
from bench.model import Format, Model, Reals, random_graph
from bench.permutations import Assignment, Tour
from bench.routes.instances import Instance

COLUMNS = 100
RASTRIGIN = "sum(i=1..{size},(x[i]-1)^2-10*cos(2*pi*(x[i]-1)))"
WAVE = "sum((a*exp(-b*t)*cos(c*t)-y)^2)"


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
GRIDS = Sizes((32, 800, 8000), "spins in a strip of eight")
GLASSES = Sizes((100, 500, 5000), "variables, with three links for each")
CLAUSES = Sizes(
    (500, 200_000, 2_000_000), "clauses or products of three, five for each variable"
)
CUSTOMERS = Sizes((20, 1000, 10_000), "customers")
ITEMS = Sizes((20, 1000, 10_000), "items, for 20,000 calls")
PERIODS = Sizes((10, 300, 3000), "periods, each with a bit and two reals")
RULES = Sizes((100, 2000, 20_000), "variables, each in ten rows")
MEASUREMENTS = Sizes((100, 50_000, 500_000), "measurements")
MIXED_ROWS = Sizes(
    (200, 5000, 50_000), "rows of ten columns of words and ten of numbers"
)
GAPS = Sizes((50, 500, 5000), "rows of ten numbers, with one in ten unknown")
SEQUENCES = Sizes((50, 500, 5000), "sequences of 40 letters")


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


def roads(size: int) -> NDArray[np.int64]:
    """Two towns and a distance in each row. A ring joins all towns, and each has three roads more."""
    random, towns = np.random.default_rng(size), np.tile(np.arange(size), 4)
    steps = np.repeat([1, 2, 5, 7], size)
    return np.column_stack(
        [towns, (towns + steps) % size, steps * random.integers(50, 100, 4 * size)]
    )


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


def strip(size: int) -> Model:
    """A lattice that is narrow enough to be summed exactly."""
    along, across = np.arange(size - 8), np.flatnonzero(np.arange(size) % 8 < 7)
    ends = np.concatenate([along, across]), np.concatenate([along + 8, across + 1])
    weights = np.random.default_rng(size).normal(size=len(ends[0])).round(3)
    return Model(Format.GSET, size, *ends, weights, maximize=True)


def clauses(count: int) -> NDArray[np.int64]:
    """Three literals in each row, of different variables that count from 1."""
    random, size = np.random.default_rng(count), count // 5
    steps = random.integers(1, size // 2, (count, 3))
    steps[:, 0] = random.integers(size, size=count)
    signs = random.choice((-1, 1), (count, 3))
    return np.asarray((steps.cumsum(axis=1) % size + 1) * signs)


def products(count: int) -> NDArray[np.int64]:
    """Three indices and a coefficient in each row."""
    literals = clauses(count)
    return np.column_stack([abs(literals) - 1, np.sign(literals).sum(axis=1)])


def deliveries(size: int) -> Instance:
    """About twenty customers to a vehicle, each with a window of a quarter of the day."""
    random = np.random.default_rng(size)
    points = random.integers(1000, size=(size + 1, 2))
    demands, ready = (
        random.integers(1, 20, size + 1),
        random.integers(6000, size=size + 1),
    )
    times = np.column_stack([ready, ready + 2000, np.full(size + 1, 10)])
    demands[0], times[0] = 0, (0, 10_000, 0)
    return Instance(points, demands, 200, None, times, 0)


def lots(periods: int) -> MixedModel:
    """Lot sizing: each period's demand is made then, at the cost of a set-up, or is held in stock."""
    needs = np.random.default_rng(periods).integers(10, 50, periods).tolist()
    model = MixedModel({}, [], {}, [])
    for at, need in enumerate(needs):
        runs, made, held = (f"{name}{at}" for name in ("runs", "made", "held"))
        model.bounds |= {runs: (0, 1), made: (0, 120), held: (0, 500)}
        model.integers.append(runs)
        model.costs |= {runs: 100, held: 1}
        earlier = {f"held{at - 1}": 1} if at else {}
        model.rows.append(Row({made: 1, held: -1, **earlier}, need, need))
        model.rows.append(Row({made: 1, runs: -120}, high=0))
    return model


def decay(count: int) -> dict[str, Reals]:
    """Noisy measurements of a damped wave."""
    t = np.linspace(0, 10, count)
    noise = np.random.default_rng(count).normal(0, 0.1, count)
    return {"t": t, "y": 3 * np.exp(-0.3 * t) * np.cos(2 * t) + noise}


def mixed_columns(count: int) -> dict[str, Any]:
    groups = rows(count).reshape(count, 20, -1)
    words = np.array(["red", "green", "blue", "white", "black"])[groups.argmax(axis=2)]
    noise = np.random.default_rng(count).normal(size=(count, 20))
    numbers = (groups.sum(axis=2) + noise).round(2)
    return {f"c{at}": (words if at < 10 else numbers)[:, at] for at in range(20)}


def alignment(count: int) -> str:
    """Copies of twenty ancestors, with half of their letters changed."""
    random = np.random.default_rng(0)
    kept = random.choice(random.integers(21, size=(20, 40)), count)
    changed = random.integers(21, size=kept.shape)
    letters = np.array(list("-ACDEFGHIKLMNPQRSTVWY"))
    sequences = letters[np.where(random.random(kept.shape) < 0.5, kept, changed)]
    return "".join(f">s{at}\n{''.join(each)}\n" for at, each in enumerate(sequences))
