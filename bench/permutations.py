"""Tours and assignments as the benchmark reads, shuffles and scores them on its own."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Reals = NDArray[np.float64]


def _rows(matrix: Integers) -> str:
    return "".join(" ".join(map(str, row)) + "\n" for row in matrix.tolist())


def _check(order: Integers, size: int) -> None:
    if not np.array_equal(np.sort(order), np.arange(size)):
        raise ValueError("an answer is not a permutation")


@dataclass(frozen=True)
class Tour:
    """`values` holds a full matrix if `kind` is EXPLICIT, and otherwise coordinates."""

    kind: str
    values: Reals
    ending = ".tsp"

    def shuffled(self, seed: int) -> "Tour":
        order = np.random.default_rng(seed).permutation(len(self.values))
        values = self.values[order]
        return Tour(self.kind, values[:, order] if self.kind == "EXPLICIT" else values)

    def distances(self, i: Integers, j: Integers) -> Integers:
        if self.kind == "EXPLICIT":
            return self.values[i, j].astype(np.int64)
        if self.kind == "GEO":
            degrees = np.trunc(self.values)
            angles = 3.141592 * (degrees + 5 * (self.values - degrees) / 3) / 180
            north, east = angles.T
            q1, q2 = np.cos(east[i] - east[j]), np.cos(north[i] - north[j])
            cosine = ((1 + q1) * q2 - (1 - q1) * np.cos(north[i] + north[j])) / 2
            lengths = 6378.388 * np.arccos(np.clip(cosine, -1, 1)) + 1
        else:
            squares = ((self.values[i] - self.values[j]) ** 2).sum(axis=-1)
            lengths = {
                "EUC_2D": np.sqrt(squares) + 0.5,
                "CEIL_2D": np.ceil(np.sqrt(squares)),
                "ATT": np.ceil(np.sqrt(squares / 10)),
            }[self.kind]
        return np.asarray(lengths).astype(np.int64)

    def matrix(self) -> Integers:
        i, j = np.indices((len(self.values),) * 2)
        return np.where(i == j, 0, self.distances(i, j))

    def score(self, order: Integers) -> int:
        _check(order, len(self.values))
        return int(self.distances(order, np.roll(order, -1)).sum())

    def text(self) -> str:
        head = f"DIMENSION: {len(self.values)}\nEDGE_WEIGHT_TYPE: {self.kind}\n"
        if self.kind != "EXPLICIT":
            points = enumerate(self.values.tolist(), 1)
            body = "".join(f"{number} {x} {y}\n" for number, (x, y) in points)
            return f"TYPE: TSP\n{head}NODE_COORD_SECTION\n{body}"
        kind = "TSP" if np.array_equal(self.values, self.values.T) else "ATSP"
        head += "EDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
        return f"TYPE: {kind}\n{head}{_rows(self.matrix())}"


@dataclass(frozen=True)
class Assignment:
    flows: Integers
    distances: Integers
    ending = ".dat"

    def shuffled(self, seed: int) -> "Assignment":
        random = np.random.default_rng(seed)
        i, j = (random.permutation(len(self.flows)) for _ in range(2))
        return Assignment(self.flows[np.ix_(i, i)], self.distances[np.ix_(j, j)])

    def score(self, order: Integers) -> int:
        _check(order, len(self.flows))
        return int((self.flows * self.distances[np.ix_(order, order)]).sum())

    def text(self) -> str:
        return f"{len(self.flows)}\n\n{_rows(self.flows)}\n{_rows(self.distances)}"


def read_tour(path: Path) -> Tour:
    text = path.read_text()
    keys = dict(re.findall(r"^(\w+) *: *(\S+)", text, re.MULTILINE))
    size, kind = int(keys["DIMENSION"]), keys["EDGE_WEIGHT_TYPE"]
    section = re.split(r"\w+_SECTION|EOF", text)[1]
    numbers = np.array(section.split(), dtype=np.float64)
    if kind != "EXPLICIT":
        return Tour(kind, numbers.reshape(size, 3)[:, 1:])
    i, j = np.indices((size, size))
    given = {
        "FULL_MATRIX": i >= 0,
        "UPPER_ROW": i < j,
        "UPPER_DIAG_ROW": i <= j,
        "LOWER_DIAG_ROW": i >= j,
    }[keys["EDGE_WEIGHT_FORMAT"]]
    matrix = np.zeros((size, size))
    matrix[given] = numbers
    return Tour(kind, np.where(given, matrix, matrix.T))


def read_assignment(path: Path) -> Assignment:
    numbers = np.array(path.read_text().split(), dtype=np.int64)
    flows, distances = numbers[1:].reshape(2, numbers[0], numbers[0])
    return Assignment(flows, distances)
