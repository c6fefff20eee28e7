"""The problems of each family, their references, and the ways in which each is written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from bench.everyday import graph_problems as on
from bench.everyday import planning_problems as plan
from bench.everyday import spin_problems as spin
from bench.everyday import writers
from bench.everyday.graphs import clustered, geometric, random, read, single_deletion
from bench.everyday.problem import Problem

# These judge a change, so nothing may be tuned on them.
HELD_OUT = (
    "vertex-cover",
    "set-cover",
    "roster",
    "portfolio",
    "number-partition",
    "assignment",
)


@dataclass(frozen=True)
class Instance:
    name: str
    make: Callable[[], Problem]
    # Keys of QUBO_WRITERS, or `model`. The first QUBO also gets 100 times the penalty.
    writers: str
    # The best known value, or the method that gives one: HiGHS, METIS, Louvain or enumeration.
    reference: float | str | None = None
    # The target: how far behind the reference an answer may be, as a share of it.
    allowance: float | None = None

    @property
    def qubo_writer(self) -> str:
        first = self.writers.split()[0]
        return "dimod" if first == "model" else first


# The first instance of a family is its small one.
# fmt: off
FAMILIES: dict[str, list[Instance]] = {
    "independent-set": [
        Instance("1dc.512", lambda: on.independent_set(single_deletion(9)), "generators model", 52),
        Instance("1dc.2048", lambda: on.independent_set(single_deletion(11)), "dimod model", 172, 2 / 172),
        Instance("frb45-21-3", lambda: on.independent_set(read("frb45-21-3.gph")), "generators", 45, 2 / 45),
    ],
    "clique": [
        Instance("clique-200", lambda: on.clique(random(200, 0.8)), "pyqubo"),
        Instance("C500.9", lambda: on.clique(read("C500.9.clq")), "dimod model", 57, 0),
    ],
    "vertex-cover": [
        Instance("cover-200", lambda: on.vertex_cover(random(200, 0.05)), "pyqubo"),
        Instance("cover-2000", lambda: on.vertex_cover(random(2000, 0.005)), "dimod model"),
    ],
    "colouring": [
        Instance("G125-in-18", lambda: on.colouring(random(125, 0.5), 18), "pyqubo"),
        Instance("G1000-in-22", lambda: on.colouring(random(1000, 0.1), 22), "dimod model", 0, 0),
        Instance("DSJC250.5-in-29", lambda: on.colouring(read("DSJC250.5.col"), 29), "generators", 0, 0),
    ],
    "bisection": [
        Instance("geometric-500-in-2", lambda: on.bisection(geometric(500)), "dimod model", "METIS", 0),
        Instance("geometric-2000-in-2", lambda: on.bisection(geometric(2000)), "generators model", "METIS", 0),
        Instance("3elt-in-2", lambda: on.bisection(read("3elt.graph")), "model", "METIS", 0),
        Instance("add20-in-2", lambda: on.bisection(read("add20.graph")), "model", "METIS", 0),
    ],
    "partition": [
        Instance("geometric-200-in-8", lambda: on.partition(geometric(200), 8), "dimod model", "METIS", 0),
        Instance("geometric-2000-in-8", lambda: on.partition(geometric(2000), 8), "model", "METIS", 0),
        Instance("3elt-in-8", lambda: on.partition(read("3elt.graph"), 8), "model", "METIS", 0),
        Instance("add20-in-8", lambda: on.partition(read("add20.graph"), 8), "model", "METIS", 0),
    ],
    "communities": [
        Instance("modularity-150", lambda: on.communities(clustered(150, 5), 6), "dimod model", "Louvain"),
        Instance("modularity-1000", lambda: on.communities(clustered(1000, 12), 14), "model", "Louvain", 0),
    ],
    "number-partition": [
        Instance("numbers-40", lambda: plan.number_partition(40), "pyqubo", 0),
        Instance("numbers-400", lambda: plan.number_partition(400), "dimod model", 0),
    ],
    "knapsack": [
        Instance("knapsack-50", lambda: plan.knapsack(50), "dimod pyqubo cqm", "HiGHS", 0.01),
        Instance("knapsack-480", lambda: plan.knapsack(480), "cqm pyqubo model", "HiGHS", 0.01),
    ],
    "quadratic-knapsack": [
        Instance("pairs-50", lambda: plan.knapsack(50, 0.25), "pyqubo cqm", "HiGHS", 0.01),
        # HiGHS ends 2% short here. This is boltzkit's own answer as a Model, and is not proved.
        Instance("pairs-200", lambda: plan.knapsack(200, 0.1), "cqm pyqubo model", 37087, 0.01),
    ],
    "jobs-to-agents": [
        Instance("jobs-20x4", lambda: plan.jobs_to_agents(20, 4), "cqm pyqubo", "HiGHS", 0.01),
        Instance("jobs-55x8", lambda: plan.jobs_to_agents(55, 8), "pyqubo cqm model", "HiGHS", 0.01),
    ],
    "set-cover": [
        Instance("sets-100", lambda: plan.set_cover(60, 100), "dimod", "HiGHS"),
        Instance("sets-600", lambda: plan.set_cover(400, 600), "cqm model", "HiGHS"),
    ],
    "tour": [
        Instance("tour-15", lambda: plan.tour(15), "pyqubo"),
        Instance("tour-40", lambda: plan.tour(40), "dimod model"),
    ],
    "assignment": [
        Instance("assignment-12", lambda: plan.assignment(12), "pyqubo"),
        Instance("assignment-30", lambda: plan.assignment(30), "generators model"),
    ],
    "facility-location": [
        Instance("sites-15x40", lambda: plan.facilities(15, 40, "tight"), "dimod model", "HiGHS"),
        Instance("sites-50x200", lambda: plan.facilities(50, 200, "tight"), "model", "HiGHS", 0.003),
        Instance("big-m-50x200", lambda: plan.facilities(50, 200, "big-m"), "model", "HiGHS", 0.003),
        Instance("one-source-50x200", lambda: plan.facilities(50, 200, "capacity"), "model", "HiGHS", 0.015),
    ],
    "p-median": [
        Instance("median-15x40", lambda: plan.facilities(15, 40, "median"), "pyqubo model", "HiGHS"),
        Instance("median-50x200", lambda: plan.facilities(50, 200, "median"), "model", "HiGHS", 0.003),
    ],
    "roster": [
        Instance("roster-8x7", lambda: plan.roster(8, 7), "pyqubo", "HiGHS"),
        Instance("roster-24x28", lambda: plan.roster(24, 28), "dimod model", "HiGHS"),
    ],
    "portfolio": [
        Instance("assets-60", lambda: plan.portfolio(60, 10), "cqm"),
        Instance("assets-400", lambda: plan.portfolio(400, 40), "generators model"),
    ],
    "chains": [
        Instance("chains-32", lambda: spin.chains(32), "ising"),
        Instance("chains-128", lambda: spin.chains(128), "ising"),
    ],
    "idle-majority": [
        Instance("idle-80", lambda: spin.idle_majority(80), "ising", "enumeration", 0),
        Instance("idle-800", lambda: spin.idle_majority(800), "ising", "enumeration", 0),
    ],
}
# fmt: on
UNCONSTRAINED = ("number-partition", "idle-majority")


@lru_cache(maxsize=1)
def problem_of(instance: Instance) -> Problem:
    return instance.make()


@dataclass(frozen=True)
class Case:
    family: str
    instance: Instance
    writer: str
    penalty_factor: int = 1

    @property
    def name(self) -> str:
        factor = f"-x{self.penalty_factor}" if self.penalty_factor > 1 else ""
        return f"{self.instance.name}/{self.writer}{factor}"

    @property
    def is_qubo(self) -> bool:
        return self.writer != "model"

    @property
    def held_out(self) -> bool:
        return self.family in HELD_OUT

    @property
    def small(self) -> bool:
        return self.instance is FAMILIES[self.family][0]

    @property
    def names(self) -> list[str]:
        """All that selects this case."""
        size = "small" if self.small else "large"
        use = "held-out" if self.held_out else "tuning"
        return [size, use, self.family, self.instance.name, self.name]

    def is_among(self, names: list[str]) -> bool:
        return any(name in names for name in self.names)

    def write(self) -> writers.Written:
        problem = problem_of(self.instance)
        if not self.is_qubo:
            return writers.as_model(problem)
        penalty = problem.penalty * self.penalty_factor
        return writers.as_qubo(problem, self.writer, penalty)


def _cases(family: str, instance: Instance) -> list[Case]:
    cases = [Case(family, instance, writer) for writer in instance.writers.split()]
    if cases[0].is_qubo and family not in UNCONSTRAINED:
        cases.insert(1, Case(family, instance, cases[0].writer, 100))
    return cases


CASES = {
    case.name: case
    for family, instances in FAMILIES.items()
    for instance in instances
    for case in _cases(family, instance)
}
