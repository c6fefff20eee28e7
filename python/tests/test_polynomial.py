"""Products of any order, clauses and discrete models, against dimod's exact solvers."""

import itertools
import pickle
from random import Random

import dimod
import numpy as np
import pytest

import boltzkit
from boltzkit import Polynomial
from boltzkit.dimod import Sampler
from models import EXAMPLES

LABELS = ["a", 1, ("b", 2), "c", 5, "d", "e"]


def random_terms(seed):
    random = Random(seed)
    return {
        tuple(random.choices(LABELS, k=random.randrange(6))): random.uniform(-1, 1)
        for _ in range(20)
    }


@pytest.mark.parametrize("values", ["binary", "spin"])
@pytest.mark.parametrize("seed", range(8))
def test_every_way_in_finds_the_exact_optimum(values, seed):
    terms = random_terms(seed)
    polynomial = dimod.BinaryPolynomial(terms, values.upper())
    best = pytest.approx(dimod.ExactPolySolver().sample_poly(polynomial).first.energy)
    for found in boltzkit.solve(terms, values=values), boltzkit.solve(polynomial):
        assert (found.objective, found.status) == (best, "optimal")
        assert polynomial.energy(found.as_dict()) == best
    for options, rows in ({}, 1), ({"num_reads": 70}, 70), ({"top": 3}, 3):
        samples = Sampler().sample_poly(polynomial, seed=seed, **options)
        assert (len(samples), samples.first.energy) == (rows, best)
        assert samples.record.energy == pytest.approx(polynomial.energies(samples))


def test_the_sampler_is_a_poly_sampler():
    sampler = Sampler()
    dimod.testing.assert_sampler_api(sampler)
    assert isinstance(sampler, dimod.PolySampler)
    assert sampler.sample_hubo({("a", "b", "c"): -2, ("a",): 1}).first.energy == -1
    assert sampler.sample_hising({"a": 1}, {("a", "b", "c"): 2}).first.energy == -3
    assert sampler.sample_hubo({}).first.energy == 0
    polynomial = dimod.BinaryPolynomial(random_terms(1), "SPIN")
    held = dimod.PolyFixedVariableComposite(sampler).sample_poly(
        polynomial, fixed_variables={"a": -1}
    )
    clamped = sampler.sample_poly(polynomial, clamp={"a": -1})
    assert polynomial.energy(held.first.sample) == pytest.approx(clamped.first.energy)
    again = sampler.sample_poly(polynomial, initial_state=clamped, num_sweeps=0)
    assert again.first.sample == clamped.first.sample


@pytest.mark.parametrize("seed", range(4))
def test_a_discrete_model(seed):
    random, dqm = np.random.default_rng(seed), dimod.DiscreteQuadraticModel()
    for label, cases in zip("qrstuv", [3, 1, 4, 2, 5, 6], strict=True):
        dqm.add_variable(cases, label)
        dqm.set_linear(label, random.normal(size=cases))
    for u, v in itertools.combinations(dqm.variables, 2):
        dqm.set_quadratic(
            u, v, random.normal(size=(dqm.num_cases(u), dqm.num_cases(v)))
        )
    dqm.offset = 7
    exact = dimod.ExactDQMSolver().sample_dqm(dqm)
    found = Sampler().sample_dqm(dqm, seed=1, num_sweeps=2000).first
    assert found.sample == exact.first.sample
    assert found.energy == pytest.approx(exact.first.energy)
    held = Sampler().sample_dqm(dqm, seed=1, num_sweeps=2000, clamp={"s": 2}).first
    assert held.sample == exact.filter(lambda row: row.sample["s"] == 2).first.sample
    start = Sampler().sample_dqm(dqm, initial_state=held.sample, num_sweeps=0).first
    assert start.sample == held.sample
    with pytest.raises(ValueError, match="no variable 's' with a case 4"):
        Sampler().sample_dqm(dqm, clamp={"s": 4})


def test_clauses_from_a_file_and_from_lists():
    found = boltzkit.solve(EXAMPLES / "party.wcnf")
    assert (found.objective, found.broken, found.broken_hard) == (6, [4, 9], [])
    assert pickle.loads(pickle.dumps(found)).polynomial.broken([1] * 5) == [1, 8, 9]
    with pytest.raises(ValueError, match="clauses or products"):
        boltzkit.Network(EXAMPLES / "party.wcnf")

    weights = [2**64 - 1, 2**64 - 2, 2**64 - 1, None]
    wide = boltzkit.solve(Polynomial.from_clauses([[1], [-1], [2], [-2]], weights))
    assert (wide.broken_weight, wide.as_dict()) == (2**65 - 3, {1: 1, 2: 0})
    torn = boltzkit.solve(Polynomial.from_clauses([[1], [-1]], [None, None]))
    assert (torn.status, len(torn.broken_hard)) == ("infeasible", 1)


def test_a_polynomial_keeps_its_sense_and_labels_in_a_pickle():
    terms = {(): 1e20, ("x", "y", "z"): -3, ("y",): 1, ("x", "x"): -1e20}
    model = Polynomial(terms, "spin", labels="zyxw", maximize=True)
    found = boltzkit.solve(pickle.loads(pickle.dumps(model)))
    assert (found.objective, list(found.as_dict())) == (4, list("zyxw"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: boltzkit.solve({"ab": 1}), "must be a tuple"),
        (lambda: boltzkit.solve({(0, 1): 1}), "does not say what kind"),
        (lambda: boltzkit.solve({("a", "b", "c"): np.inf}), r"term \(a, b, c\)"),
        (lambda: boltzkit.solve({(0,): 1}, values="ising"), '"binary" or "spin"'),
        (lambda: boltzkit.solve({(0,): 1}, start=[-1]), "give 0 or 1"),
        (lambda: Polynomial({(0, 1): 1}, labels=[0]), "no label 1"),
        (lambda: Polynomial.from_clauses([[1, 0]]), "literal 0"),
        (lambda: Polynomial.from_clauses([[1]], [0.5]), "weight 0.5"),
        (lambda: Polynomial.from_clauses([[10**12]]), "past the limit"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_clauses_come_from_any_iterables_and_survive_a_pickle_and_a_file(tmp_path):
    clauses, weights = [[1, -2], [2, 3, -4], [], [-1]], [None, 2**64 - 1, 3, 2.0]
    states = list(itertools.product((0, 1), repeat=4))
    formula = boltzkit.Polynomial.from_clauses(clauses, weights)
    formula.save(tmp_path / "formula.wcnf")
    for other in (
        boltzkit.Polynomial.from_clauses(map(iter, clauses), iter(weights)),
        pickle.loads(pickle.dumps(formula)),
        boltzkit.Polynomial.read(tmp_path / "formula.wcnf"),
    ):
        for state in states:
            assert other.objective(state) == formula.objective(state)
            assert other.broken(state) == formula.broken(state)
    assert formula.broken([1, 0, 0, 0]) == [3, 4]
    with pytest.raises(ValueError, match="clause 3 has the literal 0"):
        boltzkit.Polynomial.from_clauses([[1], [], [0, 2]])
    with pytest.raises(ValueError, match="past the limit"):
        boltzkit.Polynomial.from_clauses([[10**30]])
