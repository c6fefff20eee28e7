"""The estimators keep scikit-learn's contract, and learn."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp
from sklearn import neural_network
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
    machines = [
        kind(4, n_iter=30, learning_rate=0.05, random_state=0).fit(ROWS)
        for kind in (BernoulliRBM, neural_network.BernoulliRBM)
    ]
    mine, theirs = (log_likelihoods(machine, ROWS).mean() for machine in machines)
    assert mine > theirs - 0.15 and mine > 8 * np.log(0.5) + 1.5
    for name in (
        "components_",
        "intercept_hidden_",
        "intercept_visible_",
        "h_samples_",
    ):
        assert getattr(machines[0], name).shape == getattr(machines[1], name).shape
    assert set(np.unique(machines[0].h_samples_)) == {0, 1}
    assert (
        log_likelihoods(machines[0].partial_fit(ROWS[:10]), ROWS).mean() > mine - 0.15
    )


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


def test_sparse_rows_in_lots_give_the_same_machine(monkeypatch):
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
