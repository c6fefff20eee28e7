"""What a method made for the problem reaches: HiGHS, METIS, Louvain, enumeration or the record."""

import math
import time
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from bench.everyday.cache import Answer, Cache
from bench.everyday.cases import Instance, problem_of
from bench.everyday.problem import Problem, Row, Score
from bench.suite import BenchError

HIGHS_SECONDS = 20


def _linearised(problem: Problem) -> tuple[list[float], list[Row]]:
    """Each product becomes a variable, tied to its factors on the side that the objective pushes."""
    costs = [problem.sign * problem.costs.get(i, 0) for i in range(problem.size)]
    rows = list(problem.rows)
    for i, j, factor in problem.products:
        both = len(costs)
        costs.append(problem.sign * factor)
        if costs[both] > 0:
            rows.append(Row({i: 1, j: 1, both: -1}, high=1))
        else:
            rows += [Row({both: 1, each: -1}, high=0) for each in (i, j)]
    return costs, rows


def _highs(problem: Problem) -> Answer:
    """HiGHS's own limit is on the clock, which a busy machine would turn against it."""
    highspy = import_module("highspy")
    solver, (costs, rows) = highspy.Highs(), _linearised(problem)
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0}.items():
        solver.setOptionValue(option, value)
    for cost in costs:
        solver.addCol(cost, 0, 1, 0, [], [])
    for variable in range(problem.size):
        solver.changeColIntegrality(variable, highspy.HighsVarType.kInteger)
    for terms, low, high in rows:
        solver.addRow(low, high, len(terms), list(terms), list(terms.values()))
    start = time.process_time()

    def stop_in_time(event: Any) -> None:
        event.interrupt(time.process_time() - start > HIGHS_SECONDS)

    solver.cbMipInterrupt.subscribe(stop_in_time)
    solver.run()
    seconds = time.process_time() - start
    bits = np.rint(solver.getSolution().col_value[: problem.size]).astype(np.int64)
    score = problem.score(bits)
    claimed = problem.sign * solver.getObjectiveValue() + problem.constant
    proved = solver.getModelStatus() == highspy.HighsModelStatus.kOptimal
    if score.broken or (proved and not math.isclose(score.value, claimed)):
        raise BenchError(f"HiGHS reported {claimed}, but its answer scores {score}")
    method = "optimum" if proved else f"HiGHS, {HIGHS_SECONDS} s"
    return Answer(score, method, proved, seconds)


def _compute(instance: Instance, method: str) -> Answer:
    problem = problem_of(instance)
    if problem.specialist is None:
        return _highs(problem)
    return Answer(problem.score(problem.specialist()), method, method == "enumeration")


def reference(instance: Instance, cache: Cache) -> Answer | None:
    known = instance.reference
    if isinstance(known, str):
        return cache.get(
            f"{instance.name}, {known}", partial(_compute, instance, known)
        )
    return None if known is None else Answer(Score(known), "best known", optimal=True)
