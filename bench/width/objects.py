"""The generated inputs as the objects that a Python user holds."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from bench.constrained.programs import Program
from bench.routes.instances import Instance
from bench.width import inputs


class Later:
    """A module that is imported when it is first used, since boltzkit is not built before then."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.name), attribute)


boltzkit, dimod, networkx, pandas = map(
    Later, ("boltzkit", "dimod", "networkx", "pandas")
)


def edges(size: int) -> list[tuple[int, int, float]]:
    graph = inputs.sparse(size)
    return list(
        zip(
            graph.rows.tolist(),
            graph.columns.tolist(),
            graph.entries.tolist(),
            strict=True,
        )
    )


def pairs(size: int) -> dict[tuple[int, int], float]:
    return {(i, j): value for i, j, value in edges(size)}


def named_pairs(size: int) -> dict[tuple[str, str], float]:
    names = [f"v{index}" for index in range(size)]
    return {(names[i], names[j]): value for i, j, value in edges(size)}


def fields_and_pairs(
    size: int,
) -> tuple[dict[int, float], dict[tuple[int, int], float]]:
    return dict.fromkeys(range(size), 0.5), pairs(size)


def sparse_matrix(size: int) -> Any:
    graph = inputs.sparse(size)
    entries = graph.entries, (graph.rows, graph.columns)
    return import_module("scipy.sparse").csr_array(entries, shape=(size, size))


def graph(size: int) -> Any:
    made = networkx.empty_graph(size)
    made.add_weighted_edges_from(edges(size))
    return made


def sparse_network(size: int) -> Any:
    return boltzkit.Network.qubo(sparse_matrix(size))


def dense_network(size: int) -> Any:
    return boltzkit.Network.qubo(inputs.matrix(size))


def sparse_bqm(size: int) -> Any:
    return sparse_network(size).to_dimod()


def dense_bqm(size: int) -> Any:
    return dense_network(size).to_dimod()


def saved(model: Any, name: str) -> str:
    model.save(name)
    return name


def frame(values: Any) -> Any:
    return pandas.DataFrame(values, columns=[f"c{at}" for at in range(values.shape[1])])


def words(count: int) -> Any:
    """Twenty columns of five words each."""
    levels = inputs.rows(count).reshape(count, 20, -1).argmax(axis=2)
    return frame(np.array(["red", "green", "blue", "white", "black"])[levels])


def model(program: Program, weight: float | None = None) -> Any:
    built = boltzkit.Model()
    x = {name: built.binary(name) for name in program.tops}
    built.minimize(sum(cost * x[name] for name, cost in program.costs.items()))
    for row in program.rows:
        built.subject_to(
            sum(a * x[name] for name, a in row.terms.items()) >= row.low, weight=weight
        )
    return built


def cp_model(program: Program) -> Any:
    """The same statements for OR-Tools."""
    built = import_module("ortools.sat.python.cp_model").CpModel()
    x = {name: built.new_bool_var(name) for name in program.tops}
    built.minimize(sum(cost * x[name] for name, cost in program.costs.items()))
    for row in program.rows:
        built.add(sum(a * x[name] for name, a in row.terms.items()) >= row.low)
    return built


def cqm(size: int) -> Any:
    program, built = inputs.cover(size), dimod.ConstrainedQuadraticModel()
    built.add_variables("BINARY", program.tops)
    built.set_objective(program.costs.items())
    for label, row in enumerate(program.rows):
        built.add_constraint_from_iterable(
            row.terms.items(), ">=", row.low, f"c{label}"
        )
    return built


def qubo_and_state(size: int) -> tuple[Any, Any]:
    qubo = model(inputs.cover(size)).to_qubo()
    return qubo, inputs.states(1, len(qubo.network))[0]


def lp_file(size: int) -> str:
    with open("cover.lp", "w") as file:
        dimod.lp.dump(cqm(size), file)
    return "cover.lp"


def machine() -> Any:
    """A restricted machine that is small enough to be summed exactly."""
    return boltzkit.train(
        inputs.rows(1000), hidden=12, epochs=5, estimator="persistent", seed=1
    )


def formula(count: int) -> Any:
    return boltzkit.Polynomial.from_clauses(inputs.clauses(count).tolist())


def products(count: int) -> dict[tuple[int, ...], float]:
    return {tuple(row[:3]): row[3] for row in inputs.products(count).tolist()}


def routing(each: Instance) -> Callable[..., Any]:
    assert each.times is not None
    return partial(
        boltzkit.route,
        each.points,
        demands=each.demands,
        capacity=each.capacity,
        windows=each.times[:, :2],
        service=each.times[:, 2],
    )


def rastrigin_formula(size: int) -> Callable[..., Any]:
    text = inputs.RASTRIGIN.format(size=size).replace("x[i]", "x[i-1]")
    return partial(boltzkit.minimize, text, [(-5, 5)] * size)


def fitting(data: object) -> Callable[..., Any]:
    bounds = dict.fromkeys("abc", (0, 5))
    return partial(boltzkit.minimize, inputs.WAVE, bounds, data=data)


def dqm(size: int) -> Any:
    """Colours four ways a graph with one link for each variable."""
    built = dimod.DiscreteQuadraticModel()
    for node in range(size):
        built.add_variable(4, node)
    for i, j, weight in edges(size)[:size]:
        built.set_quadratic(i, j, {(case, case): weight for case in range(4)})
    return built


def lots(size: int) -> Any:
    inputs.lots(size).write(Path("lots.lp"))
    return boltzkit.Model.read("lots.lp")


def numbers_with_gaps(count: int) -> Any:
    numbers = np.column_stack(list(inputs.mixed_columns(count).values())[10:])
    numbers[np.random.default_rng(0).random(numbers.shape) < 0.1] = np.nan
    return numbers
