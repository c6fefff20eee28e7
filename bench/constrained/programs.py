"""Integer programs as the benchmark reads, generates and scores them on its own."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path

import numpy as np

Terms = dict[str, float]


@dataclass
class Row:
    terms: Terms
    low: float = -math.inf
    high: float = math.inf


@dataclass
class Program:
    """Each variable is a whole number from 0 to its entry of `tops`. Only binaries have products."""

    tops: dict[str, int]
    costs: Terms
    rows: list[Row]
    maximize: bool = False
    products: dict[tuple[str, str], float] = field(default_factory=dict)

    @property
    def sign(self) -> int:
        return -1 if self.maximize else 1

    def score(self, point: Mapping[str, float]) -> float | None:
        """The objective, or None if the point is not feasible."""
        point = {name: float(value) for name, value in point.items()}
        if any(point[name] not in range(top + 1) for name, top in self.tops.items()):
            return None
        for row in self.rows:
            value = math.fsum(a * point[name] for name, a in row.terms.items())
            if not row.low - 1e-9 <= value <= row.high + 1e-9:
                return None
        linear = sum(a * point[name] for name, a in self.costs.items())
        return linear + sum(
            q * point[i] * point[j] for (i, j), q in self.products.items()
        )

    def write(self, path: Path) -> None:
        """Writes a linear program of binaries as an LP file."""

        def text(terms: Terms) -> str:
            return " ".join(f"{a:+g} {name}" for name, a in terms.items())

        lines = [
            "Maximize" if self.maximize else "Minimize",
            text(self.costs),
            "Subject To",
        ]
        lines += [f"{r.low:g} <= {text(r.terms)} <= {r.high:g}" for r in self.rows]
        path.write_text("\n".join([*lines, "Binary", *self.tops, "End\n"]))


def read_mps(path: Path) -> Program:
    """Enough of the format for the MIPLIB files."""
    section, kinds, tops = "", {}, {}
    terms: dict[str, Terms] = defaultdict(dict)
    limits: Terms = defaultdict(float)
    for line in path.read_text().splitlines():
        words = line.split()
        if not line.startswith(" "):
            section = words[0]
        elif section == "ROWS":
            kinds[words[1]] = words[0]
        elif section == "BOUNDS":
            tops[words[2]] = int(words[3])
        elif "'MARKER'" not in words:
            for name, value in zip(words[1::2], words[2::2], strict=True):
                if section == "RHS":
                    limits[name] = float(value)
                else:
                    terms[name][words[0]] = float(value)
    rows = [
        Row(
            terms[name],
            limits[name] if kind in "GE" else -math.inf,
            limits[name] if kind in "LE" else math.inf,
        )
        for name, kind in kinds.items()
        if kind != "N"
    ]
    return Program(tops, terms[min(kinds, key=lambda name: kinds[name] != "N")], rows)


def read_lp(path: Path) -> Program:
    """A QPLIB file, through dimod, which turns a maximum into a minimum."""
    model = import_module("dimod.lp").load(str(path))
    maximize = "\nMaximize" in path.read_text()
    sign = -1 if maximize else 1
    rows = [
        Row(
            dict(row.lhs.linear),
            -math.inf if row.sense.value == "<=" else row.rhs,
            math.inf if row.sense.value == ">=" else row.rhs,
        )
        for row in model.constraints.values()
    ]
    costs = {name: sign * a for name, a in model.objective.linear.items()}
    products = {pair: sign * q for pair, q in model.objective.quadratic.items()}
    return Program(dict.fromkeys(model.variables, 1), costs, rows, maximize, products)


def _binary(
    names: list[str], costs: Iterable[float], rows: list[Row], maximize: bool = False
) -> Program:
    return Program(
        dict.fromkeys(names, 1), dict(zip(names, costs, strict=True)), rows, maximize
    )


def _ones(names: Iterable[str]) -> Terms:
    return dict.fromkeys(names, 1)


def knapsack(items: int, resources: int) -> Program:
    """Chu and Beasley's recipe at its tightest: a quarter of each resource's demand fits."""
    random = np.random.default_rng(items)
    weights = random.integers(1, 1001, (resources, items))
    profits = (weights.mean(axis=0) + 500 * random.random(items)).round()
    names = [f"x{item}" for item in range(items)]
    rows = [
        Row(dict(zip(names, row, strict=True)), high=sum(row) // 4)
        for row in weights.tolist()
    ]
    return _binary(names, profits.tolist(), rows, maximize=True)


def roster() -> Program:
    """Twenty people, 14 days and three shifts, the last of them the night."""
    grid = np.array([f"x{cell}" for cell in range(20 * 14 * 3)]).reshape(20, 14, 3)
    rows = [
        Row(_ones(grid[:, day, shift].tolist()), needed, needed)
        for day in range(14)
        for shift, needed in enumerate((5, 5, 3))
    ]
    for days in grid:
        rows += [Row(_ones(day), high=1) for day in days.tolist()]
        rows += [
            Row(_ones(days.ravel()[3 * day + 2 :][:3].tolist()), high=1)
            for day in range(13)
        ]
        rows += [
            Row(_ones(days[day : day + 6].ravel().tolist()), high=5) for day in range(9)
        ]
        rows += [
            Row(_ones(days.ravel().tolist()), 8, 10),
            Row(_ones(days[:, 2].tolist()), high=3),
        ]
    dislikes = np.random.default_rng(1).integers(1, 21, grid.size)
    return _binary(grid.ravel().tolist(), dislikes.tolist(), rows)


def large_cover() -> Program:
    """100,000 sets, and 20,000 elements that are each in 50 of them."""
    random = np.random.default_rng(1)
    names = [f"x{index}" for index in range(100_000)]
    picks = (random.choice(len(names), 50, replace=False) for _ in range(20_000))
    rows = [Row(_ones(names[index] for index in pick), low=1) for pick in picks]
    return _binary(names, random.integers(1, 101, len(names)).tolist(), rows)
