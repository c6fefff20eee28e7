"""Every way to state a model gives the objective that it should."""

import pickle
import pydoc

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from boltzkit import Network, Solution, solve
from models import EXAMPLES, all_states, quadratic, random_matrix

Q = random_matrix(5)
J = np.triu(Q, 1)
H = np.diag(Q)
BITS, SPINS = all_states(5), all_states(5, (-1, 1))


def as_dict(matrix):
    return {
        pair: value for pair, value in reversed(list(np.ndenumerate(matrix))) if value
    }


FORMS = [
    np.array,
    np.asfortranarray,
    lambda matrix: matrix.astype(np.int8),
    np.ndarray.tolist,
    sparse.csr_array,
    sparse.coo_matrix,
    sparse.dok_array,
    pd.DataFrame,
    lambda matrix: pd.DataFrame(matrix).iloc[::-1],
    as_dict,
]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_matrix(form):
    assert np.array_equal(
        Network.qubo(form(Q), 2).objectives(BITS), 2 + quadratic(Q, BITS)
    )
    ising = SPINS @ H + quadratic(J, SPINS)
    for couplings in (J, J.T):
        assert np.array_equal(
            Network.ising(H, form(couplings)).objectives(SPINS), ising
        )
    cuts = (J.sum() - quadratic(J, SPINS)) / 2
    assert np.array_equal(Network.max_cut(form(J)).objectives(BITS), cuts)
    machine = Network.from_weights(form(J), H)
    assert np.array_equal(machine.objectives(BITS), BITS @ H - quadratic(J, BITS))
    assert np.array_equal(machine.weights, J + J.T) and np.array_equal(
        machine.thresholds, H
    )


def test_a_symmetric_matrix_counts_each_pair_once():
    assert np.array_equal(
        Network.ising([], J + J.T).objectives(SPINS), quadratic(J, SPINS)
    )


def test_edges_may_be_tuples_or_lists():
    for edges in ([(0, 1, 1), (1, 2, 1), (0, 2, 1)], [[0, 1], [1, 2], [2, 0]]):
        assert np.array_equal(Network.max_cut(edges).weights, -2 * (1 - np.eye(3)))


def test_a_graph_keeps_its_nodes_and_their_order():
    graph = nx.MultiGraph()
    graph.add_node("alone")
    graph.add_edges_from(
        [(2, (0, 1), {"weight": 3, "cost": 7}), (2, (0, 1)), (2, frozenset())]
    )
    assert Network(graph).labels == ["alone", 2, (0, 1), frozenset()]
    assert solve(graph).objective == 5
    assert solve(Network.max_cut(graph, weight="cost")).objective == 9
    assert solve(Network.max_cut(graph, weight=None)).objective == 3


def test_labels_that_neither_sort_nor_print_apart():
    network = Network.ising({1: 1, "1": -1, None: 1, "": -1}, {(1, "1"): 0.5})
    solution = solve(network, clamp={None: 1})
    assert solution.as_dict() == {1: -1, "1": 1, None: 1, "": 1}
    assert (
        solution["1"] == 1 and network.objective(solution) == solution.objective == -2.5
    )


def test_equal_labels_of_different_types_are_one_variable():
    ring = [(at, (at + 1) % 50, at) for at in range(50)]
    others = [(np.int64(u), float(v), weight) for u, v, weight in ring]
    network = Network.max_cut([*ring, *others, *ring, (-1, 2**70)])
    assert network.labels == [-1, *range(50), 2**70]
    assert np.array_equal(
        network.weights[1:-1, 1:-1], 3 * Network.max_cut(ring).weights
    )


def test_help_and_getters_give_what_the_docs_promise():
    assert Network.from_weights(J, temperature=2.5).temperature == 2.5
    assert "    objective: The best objective" in pydoc.render_doc(Solution)
    assert "    seed: The seed that repeats it." in pydoc.render_doc(Solution)


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_dimod_models_go_both_ways(vartype):
    bqm = dimod.generators.gnp_random_bqm("edcba", 0.7, vartype, random_state=1)
    network = Network(bqm)
    states = all_states(5, network.values)
    assert np.allclose(
        network.objectives(states), bqm.energies((states, network.labels))
    )
    assert network.to_dimod().is_almost_equal(bqm)


def test_a_cut_becomes_minus_itself_in_dimod():
    cut = Network.max_cut(J)
    assert np.array_equal(
        cut.to_dimod().energies((BITS, range(5))), -cut.objectives(BITS)
    )


@pytest.mark.parametrize(
    "network",
    [
        Network.qubo(Q / 7, 0.1, labels="abcde", maximize=True),
        Network.ising(H / 7, J / 7),
        Network.max_cut(J / 7, labels=range(1, 6)),
        Network.from_weights(J, H, values="spin", temperature=2.5),
    ],
)
def test_a_network_survives_a_pickle_and_a_file(network, tmp_path):
    network.save(tmp_path / "saved.toml")
    states = all_states(5, network.values)
    for other in (
        pickle.loads(pickle.dumps(network)),
        Network(tmp_path / "saved.toml"),
    ):
        assert np.allclose(
            other.objectives(states), network.objectives(states), rtol=1e-14
        )
        assert other.maximize == network.maximize
        assert list(map(str, other.labels)) == list(map(str, network.labels))
        assert other._native.machine() == network._native.machine()


def test_files_say_what_they_lack(tmp_path):
    assert solve(EXAMPLES / "friends.csv").objective == 22
    with pytest.warns(UserWarning, match='format="qubo"'):
        Network.qubo(Q).save(tmp_path / "q.npy")
    with pytest.raises(ValueError, match='format="qubo"'):
        Network(tmp_path / "q.npy")
    assert np.array_equal(
        Network.read(tmp_path / "q.npy", "qubo").objectives(BITS), quadratic(Q, BITS)
    )
    with pytest.raises(FileNotFoundError):
        Network(tmp_path / "missing")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Network(Q), "Network.qubo"),
        (lambda: Network.qubo({("a", "b"): np.nan}), r"term \(a, b\).*NaN"),
        (lambda: Network.qubo({("a", "b"): None}), r"term \(a, b\).*NaN"),
        (lambda: Network.qubo({("a", "b"): "x"}), "real numbers"),
        (lambda: Network.qubo({"a": 1}), "pair of labels"),
        (lambda: Network.qubo({(0, 1): 1}, np.inf), "finite"),
        (lambda: Network.qubo([[1, 2, 3]]), "square"),
        (lambda: Network.qubo({}, labels=range(10**8)), "limit"),
        (lambda: Network.max_cut([(0, 1), (1, 0)]), "edges or a matrix"),
        (lambda: Network.max_cut([1, 2, 3]), "an edge is"),
        (lambda: Network.max_cut(np.ones((5, 2))), "as tuples"),
        (lambda: Network.qubo("q.csv"), "Network.read"),
        (lambda: Network.qubo(Q).objectives(np.full((1, 5), 257)), "257"),
        (lambda: Network.qubo([[1j]]), "complex"),
        (lambda: Network.qubo(np.ma.masked_equal([[1]], 1)), "NaN"),
        (lambda: Network.qubo(Q, labels="aabcd"), "used twice"),
        (lambda: Network.qubo(Q, labels="abc"), "3 labels for 5"),
        (lambda: Network.qubo({(0, 9): 1}, labels=[0, 1]), "no label 9"),
        (lambda: Network.qubo(sparse.coo_array((10**9, 10**9))), "limit"),
        (lambda: Network.ising([], [[0, np.nan], [0, 0]]), "row 0, column 1.*NaN"),
        (lambda: Network.ising([], [[0, 1], [2, 0]]), "symmetric"),
        (lambda: Network.ising([1], J), "1 linear terms for 5"),
        (lambda: Network.ising({}, {(0, 0): 1}), "itself"),
        (lambda: Network.qubo(Q).objective([0, 1]), "2 values"),
        (lambda: Network.qubo(Q).objective([0, 1, 257, 0, 0]), "257"),
        (lambda: Network.qubo(Q).objective([0, 1, -1, 0, 0]), "0 or 1"),
        (lambda: Network.qubo(Q).objective({0: 1}), "no value for 1"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_frames_labels_are_honoured():
    network = Network.qubo({("A", "A"): -1, ("B", "B"): 4, ("C", "C"): -2.5})
    assert network.objectives(pd.DataFrame({"C": [1], "B": [0], "A": [0]})) == [-2.5]
    assert network.objectives(pd.DataFrame([[0, 1, 0]])) == [4]
    with pytest.raises(ValueError, match="no label 'B'"):
        network.objectives(pd.DataFrame({"C": [1], "D": [0], "A": [0]}))
    edges = pd.DataFrame({"From": [*"aab"], "To": [*"bcc"], "weight": [1, 4, 2]})
    assert solve(Network.max_cut(edges)).objective == 6


@pytest.mark.parametrize(
    ("name", "call"),
    [("capitals.csv", "tour"), ("workshop.dat", "assign"), ("roster.lp", "Model.read")],
)
def test_a_file_of_another_kind_names_its_function(name, call):
    with pytest.raises(ValueError, match=f"boltzkit.{call}"):
        solve(EXAMPLES / name)
