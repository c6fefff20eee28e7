"""Writes a problem with each library, as its users do. The libraries are imported by name."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from bench.everyday.problem import Problem, Row, Score, Terms
from bench.model import Indices


@dataclass(frozen=True)
class Written:
    problem: Problem
    model: Any  # A dimod BQM or a boltzkit.Model, with the labels 0, 1, 2 and so on.
    labels: Indices  # The label of each of the problem's variables. The rest are slack.

    def score(self, values: Mapping[int, int] | Sequence[int] | Indices) -> Score:
        """Takes bits or spins, by label."""
        bits = [values[label] > 0 for label in self.labels.tolist()]
        return self.problem.score(np.array(bits, dtype=np.int64))


def _sum(terms: Terms, x: Sequence[Any]) -> Any:
    return sum(a * x[i] for i, a in terms.items())


def _objective(problem: Problem, x: Sequence[Any]) -> Any:
    """For the libraries in which variables are added and multiplied."""
    return (
        problem.constant
        + _sum(problem.costs, x)
        + sum(a * x[i] * x[j] for i, j, a in problem.products)
        + sum(w * (_sum(terms, x) + c) ** 2 for w, terms, c in problem.squares)
    )


def _objective_bqm(problem: Problem) -> Any:
    bqm = import_module("dimod").BinaryQuadraticModel(problem.size, "BINARY")
    bqm.offset = problem.constant
    bqm.add_linear_from(problem.costs)
    bqm.add_quadratic_from(problem.products)
    for weight, terms, constant in problem.squares:
        bqm.add_linear_equality_constraint(terms.items(), weight, constant)
    bqm.scale(problem.sign)
    return bqm


def _forbidden_pair(row: Row) -> tuple[int, int] | None:
    """The values of a row's two variables, if it forbids just one combination."""
    if len(row.terms) != 2:
        return None
    a, b = row.terms.values()
    pairs = (0, 0), (0, 1), (1, 0), (1, 1)
    broken = [(x, y) for x, y in pairs if not row.low <= a * x + b * y <= row.high]
    return broken[0] if len(broken) == 1 else None


def _limits(row: Row) -> tuple[int, int]:
    """The row's limits, within those that its terms can reach."""
    least = sum(min(a, 0) for a in row.terms.values())
    most = sum(max(a, 0) for a in row.terms.values())
    return int(max(row.low, least)), int(min(row.high, most))


def _by_hand(problem: Problem, penalty: float) -> Any:
    """Products for rows on two variables, and the BQM's own methods for the rest."""
    bqm = _objective_bqm(problem)
    for at, row in enumerate(problem.rows):
        if forbidden := _forbidden_pair(row):
            # The penalty times x or 1 - x, for each of the two.
            i, j = row.terms
            (a, b), (c, d) = ((1, 0) if value else (-1, 1) for value in forbidden)
            bqm.add_quadratic(i, j, penalty * a * c)
            bqm.add_linear(i, penalty * a * d)
            bqm.add_linear(j, penalty * b * c)
            bqm.offset += penalty * b * d
        elif row.low == row.high:
            bqm.add_linear_equality_constraint(row.terms.items(), penalty, -row.low)
        else:
            low, high = _limits(row)
            whole = [(i, int(a)) for i, a in row.terms.items()]
            bqm.add_linear_inequality_constraint(
                whole, penalty, f"row{at}", lb=low, ub=high
            )
    return bqm


def _as_spins(problem: Problem, penalty: float) -> Any:
    return _by_hand(problem, penalty).change_vartype("SPIN", inplace=False)


def _with_generators(problem: Problem, penalty: float) -> Any:
    """For problems whose rows are all conflicts or exact counts."""
    generators, bqm = import_module("dimod.generators"), _objective_bqm(problem)
    conflicts = []
    for row in problem.rows:
        if row.low == row.high:
            bqm.update(generators.combinations(list(row.terms), int(row.low), penalty))
        else:
            conflicts.append(tuple(row.terms))
    bqm.update(penalty * generators.independent_set(conflicts))
    return bqm


def cqm(problem: Problem) -> Any:
    """dimod's constrained model, which is always minimised."""
    model = import_module("dimod").ConstrainedQuadraticModel()
    model.set_objective(_objective_bqm(problem))
    for at, (terms, low, high) in enumerate(problem.rows):
        sides = {"==": low} if low == high else {">=": low, "<=": high}
        for side, (sense, limit) in enumerate(sides.items()):
            if math.isfinite(limit):
                label = f"row{at}_{side}"
                model.add_constraint_from_iterable(terms.items(), sense, limit, label)
    return model


def _through_cqm(problem: Problem, penalty: float) -> Any:
    return import_module("dimod").cqm_to_bqm(cqm(problem), penalty)[0]


def _with_pyqubo(problem: Problem, penalty: float) -> Any:
    pyqubo = import_module("pyqubo")
    x = [pyqubo.Binary(f"x{i}") for i in range(problem.size)]
    energy = problem.sign * _objective(problem, x)
    for at, row in enumerate(problem.rows):
        low, high = _limits(row)
        if forbidden := _forbidden_pair(row):
            pair = zip(row.terms, forbidden, strict=True)
            first, second = (x[i] if value else 1 - x[i] for i, value in pair)
            violation = first * second
        else:
            slack = (
                pyqubo.LogEncInteger(f"slack{at}", (0, high - low)) if low < high else 0
            )
            violation = (_sum(row.terms, x) + slack - high) ** 2
        energy += penalty * pyqubo.Constraint(violation, f"row{at}")
    bqm = energy.compile().to_bqm()
    bqm.relabel_variables({f"x{i}": i for i in range(problem.size)})
    return bqm


QUBO_WRITERS: dict[str, Callable[[Problem, float], Any]] = {
    "dimod": _by_hand,
    "ising": _as_spins,
    "generators": _with_generators,
    "cqm": _through_cqm,
    "pyqubo": _with_pyqubo,
}


def shuffled_labels(size: int) -> Indices:
    return np.random.default_rng(0).permutation(size)


def as_qubo(problem: Problem, writer: str, penalty: float) -> Written:
    bqm = QUBO_WRITERS[writer](problem, penalty)
    order: list[Any] = list(range(problem.size))
    slack = set(bqm.variables) - set(order)
    # cqm_to_bqm names its slack bits at random, and PyQUBO lists them in no fixed order.
    order += sorted(slack, key=bqm.variables.index if writer == "cqm" else str)
    labels = shuffled_labels(len(order))
    vectors = bqm.to_numpy_vectors([order[at] for at in np.argsort(labels)])
    shuffled = type(bqm).from_numpy_vectors(*vectors, bqm.vartype)
    return Written(problem, shuffled, labels[: problem.size])


def as_model(problem: Problem) -> Written:
    model, labels = import_module("boltzkit").Model(), shuffled_labels(problem.size)
    variables = [model.binary(label) for label in range(problem.size)]
    x = [variables[label] for label in labels]
    (model.maximize if problem.maximize else model.minimize)(_objective(problem, x))
    for terms, low, high in problem.rows:
        model.subject_to(_sum(terms, x).between(low, high))
    return Written(problem, model, labels)
