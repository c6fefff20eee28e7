"""Each peer's best feasible objective in a given time on one thread, or None if it found none."""

import math
import time
import warnings
from collections.abc import Iterable
from importlib import import_module
from typing import Any

import numpy as np

from bench.constrained.programs import Program, Row
from bench.suite import BenchError


def _whole(row: Row) -> Row:
    """CP-SAT and slack bits need whole coefficients. No model here has over six decimals."""
    numbers = [x for x in (*row.terms.values(), row.low, row.high) if math.isfinite(x)]
    scale = next(10**k for k in range(7) if all(round(x, k) == x for x in numbers))
    terms = {name: round(a * scale) for name, a in row.terms.items()}
    least, most = (max(-1e15, min(1e15, x * scale)) for x in (row.low, row.high))
    return Row(terms, round(least), round(most))


def _linear(program: Program) -> Program:
    """Each product becomes a binary, tied to its factors on the side that the objective pushes."""
    tops, costs, rows = dict(program.tops), dict(program.costs), list(program.rows)
    for (i, j), factor in program.products.items():
        both = f"{i}*{j}"
        tops[both], costs[both] = 1, factor
        if program.sign * factor > 0:
            rows.append(Row({i: 1, j: 1, both: -1}, high=1))
        else:
            rows += [Row({both: 1, each: -1}, high=0) for each in (i, j)]
    return Program(tops, costs, rows, program.maximize)


def highs(program: Program, seconds: float) -> float | None:
    optimize, linear = import_module("scipy.optimize"), _linear(program)
    index = {name: at for at, name in enumerate(linear.tops)}
    entries = [
        (a, at, index[name])
        for at, row in enumerate(linear.rows)
        for name, a in row.terms.items()
    ]
    values, *places = zip(*entries, strict=True)
    matrix = import_module("scipy.sparse").csr_matrix(
        (values, places), (len(linear.rows), len(index))
    )
    found = optimize.milp(
        [linear.sign * linear.costs.get(name, 0) for name in index],
        constraints=(
            matrix,
            [row.low for row in linear.rows],
            [row.high for row in linear.rows],
        ),
        integrality=1,
        bounds=(0, list(linear.tops.values())),
        options={"time_limit": seconds},
    )
    return (
        None
        if found.x is None
        else program.score(dict(zip(index, np.round(found.x), strict=True)))
    )


def cp_sat(program: Program, seconds: float) -> float | None:
    try:
        module = import_module("ortools.sat.python.cp_model")
    except ImportError as error:
        raise BenchError(
            f"{error}; install bench/requirements-constraints.txt"
        ) from error
    model, solver, linear = module.CpModel(), module.CpSolver(), _linear(program)
    x = {name: model.new_int_var(0, top, name) for name, top in linear.tops.items()}
    for row in map(_whole, linear.rows):
        model.add_linear_constraint(
            sum(a * x[name] for name, a in row.terms.items()), row.low, row.high
        )
    costs = _whole(Row(linear.costs)).terms
    model.minimize(sum(linear.sign * a * x[name] for name, a in costs.items()))
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = seconds, 1
    if solver.solve(model) not in (module.OPTIMAL, module.FEASIBLE):
        return None
    return program.score({name: solver.value(each) for name, each in x.items()})


def _cqm(program: Program) -> Any:
    dimod = import_module("dimod")
    model, objective = dimod.ConstrainedQuadraticModel(), dimod.QuadraticModel()
    for name, top in program.tops.items():
        objective.add_variable(
            "BINARY" if top == 1 else "INTEGER", name, upper_bound=top
        )
    objective.add_linear_from(
        (name, program.sign * a) for name, a in program.costs.items()
    )
    objective.add_quadratic_from(
        (i, j, program.sign * q) for (i, j), q in program.products.items()
    )
    model.set_objective(objective)
    for given in program.rows:
        row = _whole(given)
        sides = [(">=", row.low, given.low), ("<=", row.high, given.high)]
        for sense, limit, stated in (
            [("==", row.low, 0)] if row.low == row.high else sides
        ):
            if math.isfinite(stated):
                model.add_constraint_from_iterable(row.terms.items(), sense, limit)
    return model


def penalty_annealing(
    program: Program, seconds: float, penalties: Iterable[float]
) -> float | None:
    """dimod's slack bits and dwave-samplers. Each penalty gets the whole time, and the best counts."""
    sampler = import_module("dwave.samplers").SimulatedAnnealingSampler()
    warnings.filterwarnings("ignore", "Did not add constraint")
    model, scores = _cqm(program), []
    cost = max(map(abs, (*program.costs.values(), *program.products.values())))
    unit = max(
        (abs(a) for row in program.rows for a in _whole(row).terms.values()), default=1
    )
    for penalty in penalties:
        bqm, invert = import_module("dimod").cqm_to_bqm(model, penalty * cost / unit)
        end = time.perf_counter() + seconds
        reads = sampler.sample(
            bqm,
            num_reads=2000,
            seed=1,
            interrupt_function=lambda end=end: time.perf_counter() > end,
        )
        scores += [
            program.score(invert(read)) for read in reads.truncate(200).samples()
        ]
    feasible = [score for score in scores if score is not None]
    return min(feasible, key=lambda score: program.sign * score, default=None)
