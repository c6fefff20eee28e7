"""`python -m bench.everyday.export FOLDER [NAME ..]` writes cases as COO and LP files.

Without names it writes every case that is not held out. In index.csv, a state's energy in the
file plus `offset` is its value if it is feasible, and the value is negated where it is maximised.
"""

import csv
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from bench.everyday import writers
from bench.everyday.cases import CASES, Case, problem_of


def write_coo(bqm: Any, path: Path) -> None:
    """dimod's own writer rounds to six decimals."""
    linear, pairs, _ = bqm.to_numpy_vectors(range(bqm.num_variables))
    entries = zip(*(column.tolist() for column in pairs), strict=True)
    with path.open("w") as file:
        file.write(f"# vartype={bqm.vartype.name}\n")
        file.writelines(f"{i} {i} {a!r}\n" for i, a in enumerate(linear.tolist()))
        file.writelines(f"{j} {i} {a!r}\n" for i, j, a in entries)


def _write_lp(case: Case, path: Path) -> None:
    """The variable with label 7 is called x7. Squared sums are multiplied out."""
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
        shuffled.add_constraint_from_model(row.lhs, row.sense, row.rhs, label)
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
    best = case.instance.reference
    known = (
        [best, problem.sign * best - offset]
        if isinstance(best, int | float)
        else ["", ""]
    )
    return [path.name, case.family, size, products, offset, *known]


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "index.csv").open("w", newline="", buffering=1) as file:
        index = csv.writer(file, lineterminator="\n")
        columns = "file family variables products offset best_value best_energy"
        index.writerow(columns.split())
        for case in CASES.values():
            if case.is_among(names) if names else not case.held_out:
                index.writerow(_export(case, folder))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
