"""Each call of the Python package, with a counted budget, and the peer that does the same job."""

import pickle
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bench.width import inputs, objects
from bench.width.inputs import Sizes
from bench.width.objects import Later, boltzkit, dimod

MODULES = (
    *("boltzkit", "boltzkit.dimod", "boltzkit.sklearn", "dwave.samplers", "networkx"),
    *("ortools.sat.python.cp_model", "pandas", "scipy.optimize"),
    *("pysat.formula", "sklearn.impute"),
)
our_samplers, our_estimators = Later("boltzkit.dimod"), Later("boltzkit.sklearn")
samplers, estimators = Later("dwave.samplers"), Later("sklearn.neural_network")
optimize = Later("scipy.optimize")
RUN: dict[str, Any] = {"seed": 1, "threads": 1, "progress": False}
READS: dict[str, Any] = {"num_reads": 10, "num_sweeps": 20, "seed": 1}


class Peer(NamedTuple):
    name: str
    call: Callable[[Any], object]
    # Its own form of the input, if it has one.
    make: Callable[[int], object] | None = None


class Call(NamedTuple):
    name: str
    make: Callable[[int], object]
    ours: Callable[[Any], object]
    peer: Peer | None = None


def _qubo(
    name: str, make: Callable[[int], object], peer: Callable[[Any], object]
) -> Call:
    return Call(name, make, lambda q: boltzkit.Network.qubo(q), Peer("dimod", peer))


def _from_sparse(matrix: Any) -> object:
    entries = matrix.tocoo()
    quadratic = entries.row, entries.col, entries.data
    return dimod.BQM.from_numpy_vectors(matrix.diagonal(), quadratic, 0, "BINARY")


def _scoring(name: str, make: Callable[[int], Any], reads: int) -> Call:
    return Call(
        name,
        lambda size: (make(size), inputs.states(reads, size)),
        lambda given: given[0].objectives(given[1]),
        Peer(
            "dimod",
            lambda given: given[0].energies(given[1]),
            lambda size: (make(size).to_dimod(), inputs.states(reads, size)),
        ),
    )


def _drop_in(name: str, make: Callable[[int], object]) -> Call:
    return Call(
        name,
        make,
        lambda bqm: our_samplers.SimulatedAnnealingSampler().sample(
            bqm, threads=1, **READS
        ),
        Peer(
            "dwave",
            lambda bqm: samplers.SimulatedAnnealingSampler().sample(bqm, **READS),
        ),
    )


def _rbm(name: str, batch: int) -> Call:
    def fit(side: Later) -> Callable[[Any], object]:
        return lambda rows: side.BernoulliRBM(
            batch_size=batch, n_iter=2, random_state=1
        ).fit(rows)

    return Call(
        name,
        lambda count: inputs.rows(count).astype(np.float32),
        fit(our_estimators),
        Peer("scikit-learn", fit(estimators)),
    )


def _fitted(side: Later) -> Callable[[int], object]:
    return lambda count: (
        side.BernoulliRBM(n_iter=1).fit(inputs.rows(100)),
        inputs.rows(count),
    )


def _round_trip(model: object) -> object:
    return pickle.loads(pickle.dumps(model))


def _rastrigin(x: Any) -> float:
    return float(((x - 1) ** 2 - 10 * np.cos(2 * np.pi * (x - 1))).sum())


def _anneal(sweeps: int) -> object:
    def swap(order: list[int], random: Any) -> None:
        i, j = random.randrange(10), random.randrange(10)
        order[i], order[j] = order[j], order[i]

    def cost(order: list[int]) -> float:
        return sum(abs(place - item) for place, item in enumerate(order))

    return boltzkit.anneal(
        list(range(10))[::-1], swap, cost, sweeps=sweeps, seed=1, progress=False
    )


def _space(name: str, make: Callable[[int], object]) -> Call:
    """The cost reads only a few items, so that the time is the search's own."""

    def cost(items: Any) -> float:
        return float(
            abs(items[0] - items[-1])
            + items[len(items) // 2]
            + 9 * max(len(items) - 20, 0)
        )

    return Call(
        name,
        make,
        lambda space: boltzkit.minimize(cost, space, evaluations=20_000, **RUN),
    )


def _wave_errors(data: Any) -> object:
    t, y = data["t"], data["y"]
    return [
        ((a * np.exp(-a * t) * np.cos(a * t) - y) ** 2).sum()
        for a in np.linspace(0, 5, 200)
    ]


CALLS: dict[Sizes, list[Call]] = {
    inputs.SPARSE: [
        _qubo("qubo-dict", objects.pairs, lambda q: dimod.BQM.from_qubo(q)),
        _qubo("qubo-names", objects.named_pairs, lambda q: dimod.BQM.from_qubo(q)),
        _qubo("qubo-scipy", objects.sparse_matrix, _from_sparse),
        Call(
            "ising-dict",
            objects.fields_and_pairs,
            lambda terms: boltzkit.Network.ising(*terms),
            Peer("dimod", lambda terms: dimod.BQM.from_ising(*terms)),
        ),
        Call("cut-edges", objects.edges, lambda edges: boltzkit.Network.max_cut(edges)),
        Call(
            "cut-networkx",
            objects.graph,
            lambda graph: boltzkit.Network(graph),
            Peer(
                "NetworkX, to SciPy",
                lambda graph: objects.networkx.to_scipy_sparse_array(graph),
            ),
        ),
        Call("from-dimod", objects.sparse_bqm, lambda bqm: boltzkit.Network(bqm)),
        Call("to-dimod", objects.sparse_network, lambda network: network.to_dimod()),
        _scoring("objectives-sparse", objects.sparse_network, 100),
        Call(
            "objective-dict",
            lambda size: (objects.sparse_network(size), dict.fromkeys(range(size), 1)),
            lambda given: given[0].objective(given[1]),
            Peer(
                "dimod",
                lambda given: given[0].energy(given[1]),
                lambda size: (objects.sparse_bqm(size), dict.fromkeys(range(size), 1)),
            ),
        ),
        Call(
            "save", objects.sparse_network, lambda network: network.save("model.qubo")
        ),
        Call(
            "read",
            lambda size: objects.saved(objects.sparse_network(size), "model.qubo"),
            lambda path: boltzkit.Network.read(path),
        ),
        Call(
            "pickle",
            objects.sparse_network,
            _round_trip,
            Peer("dimod", _round_trip, objects.sparse_bqm),
        ),
        Call(
            "solve-sparse",
            objects.sparse_network,
            lambda network: boltzkit.solve(network, sweeps=100, **RUN),
        ),
        Call(
            "sample-sparse",
            objects.sparse_network,
            lambda network: boltzkit.sample(network, temperature=3, reads=100, **RUN),
        ),
        Call(
            "save-report",
            objects.sparse_network,
            # A fresh result, so that no repeat finds its page already drawn.
            lambda network: boltzkit.solve(network, sweeps=1, **RUN).save_report(
                "page.html"
            ),
        ),
        _drop_in("dimod-sparse", objects.sparse_bqm),
    ],
    inputs.DENSE: [
        _qubo("qubo-numpy", inputs.matrix, lambda q: dimod.BQM(q, "BINARY")),
        _qubo(
            "qubo-pandas",
            lambda size: objects.pandas.DataFrame(inputs.matrix(size)),
            lambda q: dimod.BQM(q.to_numpy(), "BINARY"),
        ),
        Call(
            "weights-numpy",
            lambda size: (upper := np.triu(inputs.matrix(size), 1)) + upper.T,
            lambda weights: boltzkit.Network.from_weights(weights),
        ),
        _scoring("objectives-dense", objects.dense_network, 100),
        Call(
            "solve-dense",
            objects.dense_network,
            lambda network: boltzkit.solve(network, sweeps=100, **RUN),
        ),
        _drop_in("dimod-dense", objects.dense_bqm),
    ],
    inputs.LISTED: [
        Call(
            "analyze",
            objects.dense_network,
            lambda network: boltzkit.analyze(
                network, steps=20, threads=1, progress=False
            ),
        ),
        Call(
            "sample-exact",
            objects.dense_network,
            lambda network: boltzkit.sample(network, reads=10_000, **RUN),
            Peer(
                "dimod, listing",
                lambda bqm: dimod.ExactSolver().sample(bqm),
                objects.dense_bqm,
            ),
        ),
    ],
    inputs.CITIES: [
        Call(
            "tour",
            lambda size: inputs.cities(size).values,
            lambda points: boltzkit.tour(points, sweeps=5, **RUN),
        ),
        Call(
            "tour-pandas",
            lambda size: objects.pandas.DataFrame(
                inputs.cities(size).values, columns=["x", "y"]
            ),
            lambda frame: boltzkit.tour(frame, sweeps=5, **RUN),
        ),
    ],
    inputs.DISTANCES: [
        Call(
            "tour-matrix",
            lambda size: inputs.distances(size).values,
            lambda matrix: boltzkit.tour(distances=matrix, sweeps=5, **RUN),
        ),
    ],
    inputs.FACILITIES: [
        Call(
            "assign",
            inputs.facilities,
            lambda each: boltzkit.assign(each.flows, each.distances, sweeps=100, **RUN),
        ),
    ],
    inputs.COVER: [
        Call(
            "model-build",
            inputs.cover,
            objects.model,
            Peer("OR-Tools", objects.cp_model),
        ),
        Call(
            "model-read",
            objects.lp_file,
            lambda path: boltzkit.Model.read(path),
            Peer("dimod", lambda path: dimod.lp.load(path)),
        ),
        Call(
            "model-from-dimod", objects.cqm, lambda cqm: boltzkit.Model.from_dimod(cqm)
        ),
        Call(
            "constrained",
            lambda size: boltzkit.Model.read(objects.lp_file(size)),
            lambda model: model.solve(sweeps=5, **RUN),
        ),
        Call(
            "dimod-cqm",
            objects.cqm,
            lambda cqm: our_samplers.Sampler().sample_cqm(
                cqm, sweeps=5, seed=1, threads=1
            ),
        ),
        Call(
            "model-save",
            lambda size: boltzkit.Model.read(objects.lp_file(size)),
            lambda model: model.save("other.lp"),
            Peer("dimod", lambda cqm: dimod.lp.dumps(cqm), objects.cqm),
        ),
    ],
    inputs.RULES: [
        Call(
            "soft-rules",
            lambda size: objects.model(inputs.cover(size), weight=50),
            lambda model: model.solve(sweeps=5, **RUN),
        ),
        Call(
            "to-qubo",
            lambda size: objects.model(inputs.cover(size)),
            lambda model: model.to_qubo(),
        ),
        Call(
            "qubo-decode",
            objects.qubo_and_state,
            lambda given: given[0].decode(given[1]),
        ),
        Call(
            "dimod-dqm",
            objects.dqm,
            lambda dqm: our_samplers.Sampler().sample_dqm(
                dqm, num_sweeps=5, seed=1, threads=1
            ),
        ),
    ],
    inputs.PERIODS: [
        Call("reals", objects.lots, lambda model: model.solve(sweeps=20, **RUN)),
    ],
    inputs.CLAUSES: [
        Call(
            "from-clauses",
            lambda size: inputs.clauses(size).tolist(),
            lambda clauses: boltzkit.Polynomial.from_clauses(clauses),
            Peer(
                "PySAT",
                lambda clauses: Later("pysat.formula").CNF(from_clauses=clauses),
            ),
        ),
        Call(
            "clauses",
            objects.formula,
            lambda formula: boltzkit.solve(formula, sweeps=2, **RUN),
        ),
        Call(
            "polynomial-save",
            objects.formula,
            lambda formula: formula.save("clauses.cnf"),
        ),
        Call(
            "polynomial-read",
            lambda size: objects.saved(objects.formula(size), "clauses.cnf"),
            lambda path: boltzkit.Polynomial.read(path),
            Peer("PySAT", lambda path: Later("pysat.formula").CNF(path)),
        ),
        Call("pickle-clauses", objects.formula, _round_trip),
        Call(
            "polynomial-dict",
            objects.products,
            lambda terms: boltzkit.Polynomial(terms, "spin"),
            Peer("dimod", lambda terms: dimod.BinaryPolynomial(terms, "SPIN")),
        ),
        Call(
            "dimod-poly",
            lambda size: dimod.BinaryPolynomial(objects.products(size), "SPIN"),
            lambda terms: our_samplers.Sampler().sample_poly(
                terms, num_sweeps=2, seed=1, threads=1
            ),
        ),
    ],
    inputs.CUSTOMERS: [
        Call(
            "route",
            lambda size: objects.routing(inputs.deliveries(size)),
            lambda route: route(sweeps=100, **RUN),
        ),
    ],
    inputs.ITEMS: [
        _space("cost-order", lambda size: boltzkit.Permutation(size)),
        _space("cost-subset", lambda size: boltzkit.Subset(size, size // 10)),
        _space("cost-choices", lambda size: boltzkit.Choices([5] * size)),
        _space("cost-routes", lambda size: boltzkit.Routes(size)),
    ],
    inputs.GLASSES: [
        Call(
            "scan",
            objects.sparse_network,
            lambda network: boltzkit.scan(
                network, temperature="1..3", points=5, sweeps=100, **RUN
            ),
        ),
    ],
    inputs.MEASUREMENTS: [
        Call(
            "fit",
            inputs.decay,
            lambda data: objects.fitting(data)(evaluations=200, **RUN),
            Peer("NumPy, as many values", _wave_errors),
        ),
    ],
    inputs.DIMENSIONS: [
        Call(
            "minimize",
            lambda size: [(-5, 5)] * size,
            lambda bounds: boltzkit.minimize(
                _rastrigin, bounds, maxfun=10_000, seed=1, progress=False
            ),
            Peer(
                "SciPy",
                lambda bounds: optimize.dual_annealing(
                    _rastrigin, bounds, maxfun=10_000, seed=1
                ),
            ),
        ),
    ],
    inputs.STEPS: [Call("anneal", int, _anneal)],
    inputs.ROWS: [
        Call(
            "train-visible",
            inputs.rows,
            lambda rows: boltzkit.train(rows, epochs=10, **RUN),
        ),
        Call(
            "train-hidden",
            inputs.rows,
            lambda rows: boltzkit.train(rows, hidden=100, epochs=5, **RUN),
        ),
        Call(
            "train-words",
            objects.words,
            lambda frame: boltzkit.train(frame, epochs=10, **RUN),
        ),
        Call(
            "score",
            lambda count: (objects.machine(), inputs.rows(count)),
            lambda given: boltzkit.score(*given, **RUN),
        ),
        Call(
            "recall-gaps",
            lambda count: (objects.machine(), inputs.gaps(count)),
            lambda given: boltzkit.recall(*given, **RUN),
        ),
        Call(
            "edges",
            inputs.rows,
            lambda rows: boltzkit.train(rows, epochs=1, edges=True, **RUN),
        ),
        _rbm("rbm-fit", 10),
        _rbm("rbm-fit-100", 100),
        Call(
            "rbm-score",
            _fitted(our_estimators),
            lambda given: given[0].score_samples(given[1]),
            Peer(
                "scikit-learn",
                lambda given: given[0].score_samples(given[1]),
                _fitted(estimators),
            ),
        ),
        Call(
            "rbm-partial-fit",
            _fitted(our_estimators),
            lambda given: given[0].partial_fit(given[1]),
            Peer(
                "scikit-learn",
                lambda given: given[0].partial_fit(given[1]),
                _fitted(estimators),
            ),
        ),
        Call(
            "machine-complete",
            lambda count: (
                our_estimators.BoltzmannMachine(
                    12, epochs=2, n_jobs=1, random_state=1
                ).fit(inputs.rows(1000)),
                inputs.gaps(count),
            ),
            lambda given: given[0].complete(given[1]),
        ),
        Call(
            "machine-fit",
            inputs.rows,
            lambda rows: our_estimators.BoltzmannMachine(
                12, epochs=2, n_jobs=1, random_state=1
            ).fit_transform(rows),
        ),
    ],
    inputs.MIXED_ROWS: [
        Call(
            "train-levels",
            lambda count: objects.pandas.DataFrame(inputs.mixed_columns(count)),
            lambda frame: boltzkit.train(frame, epochs=2, **RUN),
        ),
    ],
    inputs.GAPS: [
        Call(
            "imputer",
            objects.numbers_with_gaps,
            lambda rows: our_estimators.Imputer(n_jobs=1, random_state=1).fit_transform(
                rows
            ),
            Peer(
                "`KNNImputer`",
                lambda rows: Later("sklearn.impute").KNNImputer().fit_transform(rows),
            ),
        ),
    ],
    inputs.PIXELS: [
        Call(
            "memorize",
            inputs.patterns,
            lambda patterns: boltzkit.memorize(patterns, **RUN),
        ),
        Call(
            "recall",
            lambda size: (
                boltzkit.memorize(inputs.patterns(size), rule="hebb"),
                inputs.cues(size),
            ),
            lambda given: boltzkit.recall(*given, **RUN),
        ),
    ],
}
