"""`python -m bench.everyday.export FOLDER [NAME ..]` writes cases as COO and LP files.

Without names it writes the cases that are not held out. Every file is to be minimised: a feasible
state's energy plus the `offset` in index.csv is its value, negated where the problem maximises.
An LP file cannot hold a squared sum, so a `Model` with one is left out. References that take a
solver come from BOLTZKIT_BENCH_CACHE.
"""

import csv
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.everyday import writers
from bench.everyday.cache import Cache
from bench.everyday.cases import CASES, Case, problem_of
from bench.everyday.references import reference


def write_coo(bqm: Any, path: Path) -> None:
    """dimod's own writer rounds to six decimals."""
    linear, pairs, _ = bqm.to_numpy_vectors(range(bqm.num_variables))
    entries = zip(*(column.tolist() for column in pairs), strict=True)
    with path.open("w") as file:
        file.write(f"# vartype={bqm.vartype.name}\n")
        file.writelines(f"{i} {i} {a!r}\n" for i, a in enumerate(linear.tolist()))
        file.writelines(f"{j} {i} {a!r}\n" for i, j, a in entries)


def _write_lp(case: Case, path: Path) -> None:
    """The variable with label 7 is called x7."""
    problem = problem_of(case.instance)
    labels = writers.shuffled_labels(problem.size)
    stated = writers.cqm(problem)
    stated.relabel_variables({i: f"x{label}" for i, label in enumerate(labels)})
    # The file lists variables in the order in which the model first met them.
    dimod = import_module("dimod")
    shuffled = dimod.ConstrainedQuadraticModel()
    names = [f"x{label}" for label in range(problem.size)]
    objective = dimod.BinaryQuadraticModel(dict.fromkeys(names, 0), {}, 0, "BINARY")
    objective.add_linear_from(stated.objective.linear)
    objective.add_quadratic_from(stated.objective.quadratic)
    objective.offset = stated.objective.offset
    shuffled.set_objective(objective)
    for label, row in stated.constraints.items():
        terms = row.lhs.iter_linear()
        shuffled.add_constraint_from_iterable(terms, row.sense, row.rhs, label)
    with path.open("w") as file:
        dimod.lp.dump(shuffled, file)


def _export(case: Case, folder: Path) -> list[object]:
    problem = problem_of(case.instance)
    path = folder / (case.name.replace("/", "_") + (".coo" if case.is_qubo else ".lp"))
    if case.is_qubo:
        bqm = case.write().model
        write_coo(bqm, path)
        size, products, offset = bqm.num_variables, bqm.num_interactions, bqm.offset
    else:
        _write_lp(case, path)
        size, products, offset = problem.size, len(problem.products), 0
    cells = [path.name, case.family, size, products, offset]
    if known := reference(case.instance, Cache(may_compute=False)):
        value = known.score.value
        return [*cells, value, problem.sign * value - offset, known.method]
    return [*cells, "", "", ""]


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "index.csv").open("w", newline="", buffering=1) as file:
        index = csv.writer(file, lineterminator="\n")
        columns = "file family variables products offset best_value best_energy source"
        index.writerow(columns.split())
        for case in CASES.values():
            if not case.is_among(names or ["tuning"]):
                continue
            if case.is_qubo or not problem_of(case.instance).squares:
                index.writerow(_export(case, folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
