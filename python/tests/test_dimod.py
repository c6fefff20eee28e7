"""The samplers keep dimod's contract, and that of dwave-samplers."""

import time
import unittest

import dimod
import numpy as np
import pytest

from boltzkit.dimod import Neal, Sampler, SimulatedAnnealingSampler, default_beta_range
from models import all_states, assert_boltzmann, glass

SAMPLERS = [Sampler, SimulatedAnnealingSampler]
BQM = dimod.generators.gnp_random_bqm("jihgfedcba", 0.6, "BINARY", random_state=1)
LOWEST = dimod.ExactSolver().sample(BQM).first.energy
GLASS = glass(400).to_dimod()
sample = SimulatedAnnealingSampler().sample


@dimod.testing.load_sampler_bqm_tests(SimulatedAnnealingSampler)
class TestAnnealingConformance(unittest.TestCase):
    pass


@dimod.testing.load_sampler_bqm_tests(Sampler)
class TestSolverConformance(unittest.TestCase):
    pass


@pytest.mark.parametrize("kind", SAMPLERS)
def test_the_api_and_the_composites(kind):
    dimod.testing.assert_sampler_api(kind())
    tracked = dimod.TrackingComposite(kind())
    structured = dimod.StructureComposite(
        tracked, list(BQM.variables), list(BQM.quadratic)
    )
    found = dimod.TruncateComposite(structured, 2).sample(BQM, num_reads=20, seed=1)
    assert len(found) == 2 and len(tracked.output) == 20
    assert found.first.energy == pytest.approx(LOWEST)
    cubic = dimod.HigherOrderComposite(kind()).sample_hising(
        {}, {"abc": 1}, num_reads=20, seed=1
    )
    assert cubic.first.energy == -1
    with pytest.warns(
        dimod.exceptions.SamplerUnknownArgWarning, match="chain_strength"
    ):
        kind().sample(BQM, chain_strength=2)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"beta_range": (0.1, 30)},
        {"beta_range": [0, 30], "beta_schedule_type": "linear"},
        {"beta_schedule_type": "linear"},
        {"beta_range": (0.1, 30), "num_sweeps_per_beta": 10},
        {
            "beta_schedule_type": "custom",
            "beta_schedule": [0, 1, 3, 9, np.inf],
            "num_sweeps_per_beta": 40,
        },
        {"randomize_order": True},
        {"proposal_acceptance_criteria": "Gibbs"},
    ],
)
def test_each_schedule_gives_a_row_for_each_read(options):
    found = sample(BQM, num_reads=40, seed=1, **options)
    dimod.testing.assert_sampleset_energies(found, BQM)
    assert (
        found.record.num_occurrences.tolist() == [1] * 40
        and found.vartype is dimod.BINARY
    )
    assert list(found.variables) == sorted(BQM.variables)
    assert found.first.energy == pytest.approx(LOWEST)
    assert set(found.info) == {"beta_range", "beta_schedule_type", "timing"}
    assert set(found.info["timing"]) == {
        "preprocessing_ns",
        "sampling_ns",
        "postprocessing_ns",
    }


@pytest.mark.parametrize(
    "options",
    [
        {"beta_range": (0.5, 0.5)},
        {"beta_schedule_type": "custom", "beta_schedule": [0.5] * 50},
        # Cold and then warm: only the last states, and not the best, have this distribution.
        {
            "beta_range": (5, 0.5),
            "num_sweeps_per_beta": 25,
            "proposal_acceptance_criteria": "gibbs",
        },
    ],
)
def test_the_last_states_are_boltzmann_distributed(options):
    ring = dimod.BQM.from_ising({0: 0.2}, {(i, (i + 1) % 4): -1 for i in range(4)})
    states = sample(
        ring, num_reads=20_000, num_sweeps=50, seed=1, **options
    ).record.sample
    energies = ring.energies((all_states(4, (-1, 1)), range(4)))
    assert_boltzmann(states, energies, 2)
    with pytest.raises(AssertionError):
        assert_boltzmann(states, energies, 2.2)


@pytest.mark.parametrize(
    ("options", "sweeps"),
    [
        ({"beta_range": (0.1, 5)}, 1),
        ({"beta_range": (0.1, 5), "proposal_acceptance_criteria": "Metropolis"}, 1),
        ({"beta_range": (0.1, 5), "num_sweeps_per_beta": 3}, 3),
        ({"beta_range": (5, 5)}, 1),
        ({"beta_range": (5, 5), "proposal_acceptance_criteria": "Metropolis"}, 4),
    ],
)
def test_metropolis_flips_a_free_spin_at_nearly_every_sweep(options, sweeps):
    free = dimod.BQM.from_ising(dict.fromkeys(range(50), 0) | {0: 9}, {})
    starts = np.ones((20, 50), np.int8), range(50)
    found = sample(free, num_sweeps=sweeps, initial_states=starts, seed=1, **options)
    # One tie in 32 is refused, which leaves over 0.88. Gibbs would give 0.5.
    assert (found.record.sample[:, 1:] == (-1) ** sweeps).mean() > 0.8


def test_one_sweep_is_made_at_the_last_beta():
    starts = -np.ones((20_000, 1), np.int8), ["a"]
    bqm = dimod.BQM.from_ising({"a": 1}, {})
    found = sample(bqm, (0.01, 0.5), num_sweeps=1, initial_states=starts, seed=1)
    # Five standard errors, for a false alarm in a million. Gibbs would give 0.27.
    assert (found.record.sample > 0).mean() == pytest.approx(np.exp(-1), abs=0.017)


@pytest.mark.parametrize("linear", [{"a": -1}, {"a": 0}, {}, BQM.linear])
def test_the_default_range_is_finite_and_can_be_given_back(linear):
    bqm = dimod.BQM(dict(linear), {}, 0, "BINARY")
    for ends in (default_beta_range(bqm), Neal().sample(bqm).info["beta_range"]):
        assert 0 < ends[0] < ends[1] < np.inf
        assert len(sample(bqm, ends)) == 1


def test_the_solver_starts_from_the_best_of_any_samples():
    samples = sample(GLASS, num_reads=5, num_sweeps=2, seed=1)
    for start in (
        samples,
        samples.change_vartype("BINARY", inplace=False),
        samples.change_vartype("SPIN", inplace=False),
        samples.first,
        samples.first.sample,
        (samples.record.sample, samples.variables),
        list(samples.samples()),
    ):
        found = Sampler().sample(GLASS, initial_state=start, num_sweeps=0)
        assert found.first.energy == samples.first.energy
    with pytest.raises(ValueError, match="variables of the model"):
        Sampler().sample(BQM, initial_state=samples)


def test_each_read_begins_at_its_own_state():
    spins = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (3, 10))
    given = spins.copy()
    starts = (given, list(BQM.variables))
    expected = (spins[:, ::-1] > 0).tolist()
    assert (
        sample(BQM, num_sweeps=0, initial_states=starts).record.sample.tolist()
        == expected
    )
    tiled = sample(
        BQM,
        num_reads=5,
        num_sweeps=0,
        initial_states=starts,
        initial_states_generator="tile",
    )
    assert tiled.record.sample.tolist() == expected + expected[:2]
    assert len(sample(BQM, num_reads=5, initial_states=starts)) == 5
    assert np.array_equal(given, spins)


def test_a_seed_repeats_and_reads_differ():
    first, second = (
        sample(GLASS, None, 70, 20, seed=3, threads=n).record.sample for n in (1, 2)
    )
    assert np.array_equal(first, second) and len(np.unique(first, axis=0)) == 70


@pytest.mark.parametrize("last", [1, 5, 70, 1000])
def test_the_interrupt_function_is_asked_after_each_read(last):
    asked = iter(range(1, 101))
    found = sample(
        GLASS,
        num_reads=100,
        num_sweeps=5,
        interrupt_function=lambda: next(asked) == last,
    )
    assert len(np.unique(found.record.sample, axis=0)) == min(last, 100)


@pytest.mark.parametrize("kind", SAMPLERS)
def test_a_time_limit_ends_a_cooling_that_is_complete(kind):
    began = time.perf_counter()
    found = kind().sample(GLASS, num_reads=2, num_sweeps=10**9, time_limit=0.2)
    assert time.perf_counter() - began < 2 and len(found) == 2
    assert found.first.energy < sample(GLASS, num_sweeps=3, seed=1).first.energy


def test_the_solver_takes_the_options_of_solve():
    found = Sampler().sample(BQM, top=4)
    assert np.allclose(
        found.record.energy, np.sort(dimod.ExactSolver().sample(BQM).record.energy)[:4]
    )
    assert found.info["stop"] == "proved"


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"num_reads": 0}, ValueError),
        ({"num_reads": 1.5}, TypeError),
        ({"num_reads": 10**12}, ValueError),
        ({"num_sweeps": -1}, ValueError),
        ({"num_sweeps": 10, "num_sweeps_per_beta": 3}, ValueError),
        ({"num_sweeps_per_beta": 0}, ValueError),
        ({"seed": -1}, ValueError),
        ({"seed": 2**65}, ValueError),
        ({"seed": "1"}, TypeError),
        ({"beta_range": (0, 1)}, ValueError),
        ({"beta_range": (-1, 1)}, ValueError),
        ({"beta_range": (np.nan, 1)}, ValueError),
        ({"beta_range": (1, 2, 3)}, ValueError),
        ({"beta_schedule": [1]}, ValueError),
        ({"beta_schedule_type": "custom"}, ValueError),
        (
            {"beta_schedule_type": "custom", "beta_schedule": [1], "num_sweeps": 2},
            ValueError,
        ),
        ({"beta_schedule_type": "steep"}, ValueError),
        ({"proposal_acceptance_criteria": "always"}, ValueError),
        ({"initial_states_generator": "none"}, ValueError),
        ({"initial_states": {"a": 1}}, ValueError),
        ({"interrupt_function": 1}, TypeError),
        ({"time_limit": -1}, ValueError),
    ],
)
def test_bad_arguments_raise_what_dwave_samplers_raises(options, error):
    with pytest.raises(error):
        sample(BQM, **options)
