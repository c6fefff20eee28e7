"""The estimators keep scikit-learn's contract, and learn."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn import neural_network
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from boltzkit import sklearn as ours
from boltzkit.sklearn import BernoulliRBM, BoltzmannMachine
from models import all_states

RANDOM = np.random.default_rng(0)
CLASSES = RANDOM.integers(2, size=300)
# Two opposite patterns, with a tenth of their cells flipped.
ROWS = ((np.arange(8) < 4) ^ CLASSES[:, None] ^ (RANDOM.random((300, 8)) < 0.1)).astype(
    float
)


def log_likelihoods(machine, rows):
    def log_weights(states):
        hidden = np.logaddexp(
            0, states @ machine.components_.T + machine.intercept_hidden_
        )
        return states @ machine.intercept_visible_ + hidden.sum(axis=1)

    return log_weights(rows) - logsumexp(log_weights(all_states(rows.shape[1])))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [BernoulliRBM(3, n_iter=2), BoltzmannMachine(), BoltzmannMachine(2, epochs=3)],
    ids=repr,
)
def test_the_estimator_checks(estimator):
    check_estimator(estimator)


def test_the_rbm_learns_as_well_as_scikit_learns():
    fits = [
        [
            kind(4, n_iter=30, learning_rate=0.05, random_state=seed).fit(ROWS)
            for seed in range(30)
        ]
        for kind in (BernoulliRBM, neural_network.BernoulliRBM)
    ]
    mine, theirs = (
        np.mean([log_likelihoods(machine, ROWS) for machine in own]) for own in fits
    )
    # The difference has a standard error of 0.05, so a false alarm comes once in 10,000.
    assert mine > theirs - 0.2 and mine > 8 * np.log(0.5) + 1.5
    machines = [own[0] for own in fits]
    for name in (
        "components_",
        "intercept_hidden_",
        "intercept_visible_",
        "h_samples_",
    ):
        assert getattr(machines[0], name).shape == getattr(machines[1], name).shape
    assert set(np.unique(machines[0].h_samples_)) == {0, 1}
    before = log_likelihoods(machines[0], ROWS).mean()
    after = log_likelihoods(machines[0].partial_fit(ROWS[:10]), ROWS).mean()
    assert after > before - 0.15


def test_the_pseudo_likelihood_has_the_exact_one_as_its_mean():
    machine, rows = BernoulliRBM(4, random_state=0).fit(ROWS), ROWS[:5]
    own = log_likelihoods(machine, rows)
    terms = [
        -8 * np.logaddexp(0, log_likelihoods(machine, np.abs(rows - flip)) - own)
        for flip in np.eye(8)
    ]
    scores = []
    for machine._seed in range(400):
        scores.append(machine.score_samples(rows))
    # Five standard errors: a false alarm is rarer than 1 in 100,000.
    assert (
        np.abs(np.mean(scores, axis=0) - np.mean(terms, axis=0))
        < 5 * np.std(terms, axis=0) / 20
    ).all()


def test_sparse_rows_in_blocks_give_the_same_machine(monkeypatch):
    whole = BernoulliRBM(4, random_state=0).fit(ROWS)
    monkeypatch.setattr(ours, "DENSE_CELLS", 500)
    for rows in (sparse.csc_matrix(ROWS), pd.DataFrame(ROWS)):
        assert np.array_equal(
            BernoulliRBM(4, random_state=0).fit(rows).components_, whole.components_
        )
    pixels = (255 * ROWS).astype(np.float32)
    with pytest.warns(DataConversionWarning, match="clipped"):
        assert np.array_equal(
            BernoulliRBM(4, random_state=0).fit(pixels).components_, whole.components_
        )
    assert pixels.max() == 255


def test_a_wide_rbm_makes_no_dense_copy():
    rows = sparse.random_array((2000, 100_000), density=1e-4, format="csr", rng=0)
    tracemalloc.start()
    machine = BernoulliRBM(2, n_iter=0, random_state=0).fit(rows)
    hidden, scores = machine.transform(rows), machine.score_samples(rows)
    machine.set_params(n_iter=1).fit(rows[:200])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Two hundred dense rows would take 80 MB in single precision.
    assert peak < 20e6 and hidden.shape == (2000, 2) and (scores < 0).all()
    assert machine.components_.flags.f_contiguous
    assert machine.partial_fit(rows[:10]).gibbs(rows[:3]).shape == (3, 100_000)
    # Few cells are on, and the machine has learned that.
    assert machine.gibbs(rows[:3]).mean() < 0.4


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sparse_and_dense_rows_have_the_same_scores(dtype):
    rows = (ROWS * np.random.default_rng(1).random(ROWS.shape)).astype(dtype)
    machine = BernoulliRBM(4, random_state=0).fit(rows)
    scores, listed = machine.score_samples(rows), sparse.csr_array(rows / 2)
    twice = np.repeat(listed.data, 2), np.repeat(listed.indices, 2), 2 * listed.indptr
    assert scores.dtype == dtype
    for same in (
        sparse.csr_matrix(rows),
        sparse.lil_array(rows),
        sparse.csr_array(twice),
    ):
        assert np.allclose(machine.score_samples(same), scores)
        assert np.array_equal(clone(machine).fit(same).components_, machine.components_)


def test_the_machines_scores_and_features_are_exact():
    machine = BoltzmannMachine(2, random_state=0).fit(ROWS)
    assert np.allclose(machine.score_samples(ROWS), log_likelihoods(machine, ROWS))
    assert machine.score(ROWS) > 8 * np.log(0.5) + 1.5
    fields = ROWS @ machine.components_.T + machine.intercept_hidden_
    assert np.allclose(machine.transform(ROWS), 1 / (1 + np.exp(-fields)))
    assert machine.complete([[1, 1, 1, np.nan, 0, 0, 0, np.nan]]).tolist() == [
        [1] * 4 + [0] * 4
    ]
    assert machine.sample(5).shape == (5, 8)


@pytest.mark.parametrize("kind", [BernoulliRBM, BoltzmannMachine])
def test_a_pipeline_in_a_grid_search(kind):
    pipeline = Pipeline(
        [("features", kind(random_state=0)), ("classes", LogisticRegression())]
    )
    search = GridSearchCV(
        pipeline.set_output(transform="pandas"),
        {"features__n_components": [2, 3]},
        cv=2,
    )
    assert (
        search.fit(pd.DataFrame(ROWS, columns=list("abcdefgh")), CLASSES).best_score_
        > 0.9
    )
