"""LKH, OR-Tools and SciPy, imported by name so that type checks do not need them."""

import time
from importlib import import_module
from typing import Any

import numpy as np

from bench.permutations import Assignment, Tour
from bench.suite import BenchError


def _peer(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise BenchError(f"{error}; install bench/requirements-tours.txt") from error


def lkh(tour: Tour, seconds: float, best: int = 0) -> tuple[int, float]:
    """One run's length and its time. It ends at `best`, or after a trial for each city.

    LKH's limit leaves out its preprocessing.
    """
    # elkai's public classes pass on neither a time limit nor a known optimum.
    solver = _peer("elkai._elkai")
    options = f"RUNS = 1\nTIME_LIMIT = {seconds}\nOPTIMUM = {best}\n"
    problem = tour.text()
    start = time.perf_counter()
    order = solver.solve_problem(options + "PROBLEM_FILE = :stdin:\n", problem)
    spent = time.perf_counter() - start
    return tour.score(np.array(order) - 1), spent


def or_tools(tour: Tour, seconds: float) -> int | None:
    """Guided local search from the cheapest arcs, as its manual advises for tours."""
    routing = _peer("ortools.constraint_solver.pywrapcp")
    choices = _peer("ortools.constraint_solver.routing_enums_pb2")
    manager = routing.RoutingIndexManager(len(tour.values), 1, 0)
    model = routing.RoutingModel(manager)
    costs = model.RegisterTransitMatrix(tour.matrix().tolist())
    model.SetArcCostEvaluatorOfAllVehicles(costs)
    options = routing.DefaultRoutingSearchParameters()
    options.first_solution_strategy = choices.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    search = choices.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    options.local_search_metaheuristic = search
    options.time_limit.FromMilliseconds(round(seconds * 1000))
    solution = model.SolveWithParameters(options)
    if solution is None:
        return None
    order, index = [], model.Start(0)
    while not model.IsEnd(index):
        order.append(manager.IndexToNode(index))
        index = solution.Value(model.NextVar(index))
    return tour.score(np.array(order))


def scipy_restarts(assignment: Assignment, seconds: float) -> int:
    """The best of `quadratic_assignment` from random starts."""
    solve = _peer("scipy.optimize").quadratic_assignment
    options = {"P0": "randomized", "rng": np.random.default_rng(1)}
    costs: list[int] = []
    deadline = time.perf_counter() + seconds
    while not costs or time.perf_counter() < deadline:
        result = solve(assignment.flows, assignment.distances, options=options)
        costs.append(assignment.score(result.col_ind))
    return min(costs)
