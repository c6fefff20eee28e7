"""Models, readers and scoring that share no code with boltzkit, so they can check it."""

import gzip
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.int8]
Indices = NDArray[np.int64]
Reals = NDArray[np.float64]


class Format(Enum):
    """A file format, valued by the suffix its files are written with."""

    GSET = ".rud"
    BIQ_MAC = ".sparse"
    QBSOLV = ".qubo"

    @property
    def first_index(self) -> int:
        return 0 if self is Format.QBSOLV else 1


@dataclass(frozen=True)
class Ising:
    """The energy sum(fields * s) + sum(couplings * s[rows] * s[columns])."""

    fields: Reals
    rows: Indices
    columns: Indices
    couplings: Reals


@dataclass(frozen=True)
class Model:
    """The entries of a Max-Cut or QUBO file, numbered from 0."""

    format: Format
    size: int
    rows: Indices
    columns: Indices
    entries: Reals
    maximize: bool

    @property
    def sign(self) -> int:
        """The factor that makes a larger objective a better one."""
        return 1 if self.maximize else -1

    def coefficients(self) -> Reals:
        """Biq Mac lists half of a symmetric matrix, so its links count twice."""
        if self.format is Format.BIQ_MAC:
            return np.where(self.rows == self.columns, 1, 2) * self.entries
        return self.entries

    def score(self, bits: Bits) -> float:
        left, right = bits[self.rows], bits[self.columns]
        active = left ^ right if self.format is Format.GSET else left & right
        return float(self.coefficients() @ active)

    def ising(self) -> Ising:
        """The peers' form, s = 2x - 1: J = w for Max-Cut, else the QUBO's units."""
        if self.format is Format.GSET:
            return Ising(np.zeros(self.size), self.rows, self.columns, self.entries)
        quarters = -self.sign * self.coefficients() / 4
        fields = np.zeros(self.size)
        np.add.at(fields, self.rows, quarters)
        np.add.at(fields, self.columns, quarters)
        links = self.rows != self.columns
        return Ising(fields, self.rows[links], self.columns[links], quarters[links])

    def temperature(self, beta: float) -> float:
        """A peer's beta in objective units: the cut is (sum(w) - energy) / 2."""
        return (0.5 if self.format is Format.GSET else 1.0) / beta

    def shuffled(self) -> "Model":
        """The same problem renumbered, so that file order is no hint."""
        labels = np.random.default_rng(0).permutation(self.size)
        rows, columns = np.sort([labels[self.rows], labels[self.columns]], axis=0)
        # Diagonal entries come first, as qbsolv lays them out.
        order = np.lexsort((columns, rows, rows != columns))
        return replace(
            self, rows=rows[order], columns=columns[order], entries=self.entries[order]
        )

    def write(self, path: Path) -> None:
        count = len(self.entries)
        header = f"{self.size} {count}"
        if self.format is Format.QBSOLV:
            diagonal = np.count_nonzero(self.rows == self.columns)
            header = f"p qubo 0 {self.size} {diagonal} {count - diagonal}"
        first = self.format.first_index
        lines = zip(
            (self.rows + first).tolist(),
            (self.columns + first).tolist(),
            self.entries.tolist(),
            strict=True,
        )
        with path.open("w") as file:
            file.write(header + "\n")
            file.writelines(f"{i} {j} {value:.17g}\n" for i, j, value in lines)


def read(path: Path, maximize: bool) -> Model:
    """Reads a G-set, Biq Mac or qbsolv file, gzipped or not."""
    known = (kind for kind in Format if kind.value in path.suffixes)
    kind = next(known, Format.GSET)
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        header = next(line for line in file if line.strip() and line[0] != "c").split()
        table = np.loadtxt(file, comments="c", ndmin=2)
    size = int(header[3 if kind is Format.QBSOLV else 0])
    rows, columns = table[:, :2].astype(np.int64).T - kind.first_index
    return Model(kind, size, rows, columns, table[:, 2].copy(), maximize)


def random_graph(size: int, links: int, real_weights: bool) -> Model:
    """A sparse Max-Cut problem with standard normal or +-1 weights."""
    rng = np.random.default_rng(1)
    # A surplus is drawn because loops and repeats are dropped.
    low, high = np.sort(rng.integers(size, size=(2, links + links // 10)), axis=0)
    pairs = rng.permutation(np.unique((low * size + high)[low != high]))[:links]
    rows, columns = np.divmod(np.sort(pairs), size)
    normal = rng.standard_normal(len(pairs))
    weights = normal if real_weights else np.sign(normal)
    return Model(Format.GSET, size, rows, columns, weights, maximize=True)


def random_qubo(size: int) -> Model:
    """A dense QUBO with integer entries."""
    rows, columns = np.triu_indices(size)
    entries = np.random.default_rng(1).integers(-100, 101, len(rows)).astype(float)
    return Model(Format.BIQ_MAC, size, rows, columns, entries, maximize=False)
