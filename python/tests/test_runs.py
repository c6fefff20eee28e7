"""`solve`, `sample` and `analyze` against enumeration, and their options."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import boltzkit
from boltzkit import Network, _help, analyze, sample, solve
from models import (
    EXAMPLES,
    all_states,
    assert_boltzmann,
    glass,
    quadratic,
    random_matrix,
)

Q = random_matrix(10)
ENERGIES = quadratic(Q, all_states(10))


@pytest.mark.parametrize(
    "method", ["auto", "anneal", "boltzmann", "hopfield", "gaussian"]
)
def test_each_method_finds_the_optimum(method):
    solution = solve(Network.qubo(Q), method=method, seed=1)
    assert solution.objective == ENERGIES.min() == solution.state @ Q @ solution.state
    assert (solution.stop == "proved") == (method == "auto")
    assert (solution.gaussian is not None) == (method == "gaussian")


def test_top_reads_start_and_clamp():
    network = Network.qubo(Q)
    assert solve(network, top=5).top.objectives.tolist() == sorted(ENERGIES)[:5]
    assert solve(Network.qubo(Q, maximize=True)).objective == ENERGIES.max()
    objectives, states = solve(network, reads=7, sweeps=2).reads
    assert states.shape == (7, 10) and np.array_equal(objectives, quadratic(Q, states))
    assert solve(network, clamp={0: 1}).objective == ENERGIES[512:].min()
    best = solve(network)
    for start in (best, best.as_dict(), best.state, best.state.astype(bool).tolist()):
        assert solve(network, start=start, sweeps=0).objective == best.objective


def test_an_empty_model_gives_its_offset():
    assert solve(Network.qubo({}, 3)).objective == 3
    assert sample(Network.qubo({}), reads=2).states.shape == (2, 0)


def test_a_seed_repeats_on_any_threads():
    first, second = (
        solve(glass(300), sweeps=50, seed=2**63 + 1, threads=n) for n in (1, 2)
    )
    assert np.array_equal(first.state, second.state) and first.seed == 2**63 + 1


def test_samples_follow_the_boltzmann_distribution():
    small = Q[:4, :4]
    drawn = sample(Network.qubo(small), temperature=9, reads=20_000, seed=1)
    assert_boltzmann(drawn.states, quadratic(small, all_states(4)), 9)
    assert np.array_equal(drawn.energies, quadratic(small, drawn.states))
    assert np.allclose(drawn.marginals, drawn.states.mean(axis=0))


def test_chains_that_do_not_mix_give_a_warning():
    with pytest.warns(RuntimeWarning, match="mix"):
        assert not sample(
            glass(300), temperature=0.05, sweeps=40, method="gibbs", seed=1
        ).mixed


def test_the_analysis_is_exact():
    analysis = analyze(
        Network.qubo(Q[:4, :4], labels="abcd"), temperature=[5, 2], clamp={"b": 0}
    )
    energies = quadratic(Q[np.ix_([0, 2, 3], [0, 2, 3])], all_states(3))
    assert np.array_equal(analysis.energies, energies)
    assert analysis.state(6) == {"a": 1, "c": 1, "d": 0}
    for chain in analysis.temperatures:
        weights = np.exp(-energies / chain.temperature)
        assert np.isclose(chain.log_z, np.log(weights.sum()))
        assert np.allclose(chain.stationary, weights / weights.sum())
        assert np.allclose(chain.stationary @ chain.transition, chain.stationary)


@pytest.mark.parametrize(
    "start", [3, "S3", "011", [0, 1, 1], {1: 0, 2: 1, 3: 1}, np.eye(8)[3]]
)
def test_each_way_to_start_a_chain(start):
    chain = analyze(EXAMPLES / "three-units.toml", start=start, steps=2).chain
    assert np.array_equal(chain.evolution[0], np.eye(8)[3])


@pytest.mark.parametrize(
    "run",
    [
        lambda: solve(glass(40), reads=3, top=2, sweeps=30),
        lambda: solve(glass(9), method="gaussian", steps=5, sharpen_time=np.inf),
        lambda: solve(glass(9), alpha=0.5),
        lambda: solve(glass(9), method="anneal", temperatures=np.array([2, 1, 0])),
        lambda: sample(glass(5), reads=10),
        lambda: analyze(glass(4), temperature=[0, 1], hot=2, steps=5),
        lambda: analyze(glass(4), only="log-z"),
        lambda: boltzkit.minimize("x[0]^2", [(-1, 1)], maxfun=50),
        lambda: boltzkit.anneal(
            5, lambda x, random: x + random.choice([-1, 1]), abs, sweeps=3
        ),
    ],
)
def test_a_result_prints_briefly_and_pickles(run):
    result = run()
    copy = pickle.loads(pickle.dumps(result))
    assert repr(copy) == repr(result) and len(repr(result)) < 800
    assert repr(result).startswith(type(result).__name__ + "\n")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"sweps": 1}, TypeError, "did you mean `sweeps`"),
        ({"num_reads": 1}, TypeError, "did you mean `reads`"),
        ({"time_limit": 1}, TypeError, "did you mean `time`"),
        ({"sweeps": "many"}, TypeError, "whole number"),
        ({"sweeps": 1.5}, ValueError, "whole number"),
        ({"sweeps": -1}, ValueError, "whole number"),
        ({"reheats": 2**40}, ValueError, "whole number"),
        ({"reads": 10**15}, ValueError, "reads"),
        ({"threads": 10**9}, ValueError, "threads"),
        ({"time": np.nan}, ValueError, "time"),
        ({"method": "best"}, ValueError, '"gaussian"'),
        ({"hot": 1, "hot_factor": 2}, ValueError, "`hot_factor`"),
        ({"clamp": {"x": 1}}, ValueError, "no label 'x'"),
        ({"clamp": {0: -1}}, ValueError, "0 or 1"),
        ({"tasks": 2}, ValueError, "executor"),
    ],
)
def test_a_bad_option_is_named(options, error, message):
    with pytest.raises(error, match=message):
        solve(Network.qubo(Q), **options)


def test_counts_may_be_written_as_people_write_them():
    assert (
        len(
            solve(
                Network.qubo(Q), reads=np.int32(2), sweeps=1e1, time=None
            ).reads.states
        )
        == 2
    )


def test_the_help_and_the_types_of_the_options_are_the_librarys():
    assert "stall: Stop after this many sweeps" in solve.__doc__
    stubs = Path(boltzkit.__file__).with_name("_options.py").read_text(encoding="utf-8")
    assert stubs == _help.stubs(), "regenerate _options.py, as its first lines say"
