"""Estimators for scikit-learn. They need the extra `boltzkit[sklearn]`."""

from __future__ import annotations

import time
import warnings
import zlib
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import base, neural_network
from sklearn.exceptions import DataConversionWarning
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from boltzkit import _inputs, _lib
from boltzkit._learn import Score, score, train
from boltzkit._memory import recall
from boltzkit._sample import sample
from boltzkit._types import Bits, Poll, Reals
from boltzkit._watch import watched

__all__ = ["BernoulliRBM", "BoltzmannMachine"]

# Sparse rows are made dense about this many cells at a time.
DENSE_CELLS = 1 << 24
# Rows are scored about this many cells at a time, which stay in the cache.
SCORED_CELLS = 1 << 16


def _seed(random_state: Any) -> int:
    return int(check_random_state(random_state).randint(2**31))


def _dense(rows: Any) -> Any:
    return rows.toarray() if _inputs.is_sparse(rows) else rows


def _softplus(x: Reals) -> Reals:
    """log(1 + exp(x)), several times sooner than by `numpy.logaddexp`."""
    smooth: Reals = np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))
    return smooth


def _lots(rows: Any, multiple: int = 1, cells: int = DENSE_CELLS) -> Iterator[Any]:
    step = max(cells // (rows.shape[1] * multiple), 1) * multiple
    return (
        _dense(rows[first : first + step]) for first in range(0, rows.shape[0], step)
    )


class BernoulliRBM(neural_network.BernoulliRBM):
    """scikit-learn's restricted Boltzmann machine, with the same rule and a faster `fit`.

    Its parameters, fitted attributes and other methods are scikit-learn's own. `fit` works in
    single precision, and clips values outside 0 to 1 with a warning.
    """

    def fit(self, X: Any, y: None = None) -> Self:
        """Makes `n_iter` passes of persistent contrastive divergence over the rows of `X`."""
        self._validate_params()
        X = validate_data(self, X, accept_sparse="csr", dtype=(np.float64, np.float32))
        rows = X.astype(
            np.float32,
            **({} if _inputs.is_sparse(X) else {"order": "C", "copy": False}),
        )
        if rows.min() < 0 or rows.max() > 1:
            problem = "values outside 0 to 1 are clipped; scale them first, as MinMaxScaler does"
            warnings.warn(problem, DataConversionWarning, stacklevel=2)
            rows = rows.copy()
            values = rows.data if _inputs.is_sparse(rows) else rows
            values.clip(0, 1, out=values)
        self._seed = _seed(self.random_state)
        machine = _lib.Rbm(X.shape[1], self.n_components, self.batch_size, self._seed)

        def keep(machine: _lib.Rbm) -> BernoulliRBM:
            weights, visible, hidden, chains = (
                part.astype(X.dtype) for part in machine.parts()
            )
            self.components_ = weights.reshape(len(hidden), -1)
            self.intercept_visible_, self.intercept_hidden_ = visible, hidden
            self.h_samples_, self._n_features_out = (
                chains.reshape(-1, len(hidden)),
                len(hidden),
            )
            return self

        def run(poll: Poll | None) -> tuple[_lib.Rbm, BaseException | None]:
            for epoch in range(self.n_iter):
                began = time.perf_counter()

                def report(*_: object, done: float = epoch / self.n_iter) -> object:
                    return poll and poll(done, None)

                for lot in _lots(rows, self.batch_size):
                    if error := machine.fit(lot, self.learning_rate, report):
                        return machine, error
                report()
                if self.verbose:
                    likelihood, seconds = (
                        keep(machine)._pseudo_likelihood(X).mean(),
                        time.perf_counter() - began,
                    )
                    print(
                        f"[{type(self).__name__}] Iteration {epoch + 1}, "
                        f"pseudo-likelihood = {likelihood:.2f}, time = {seconds:.2f}s"
                    )
            return machine, None

        watched(run, keep, False if self.verbose else None)
        return self

    def partial_fit(self, X: Any, y: None = None) -> Self:
        """Makes scikit-learn's one step on these rows, going on with the chains of `fit`."""
        super().partial_fit(X)
        return self

    def score_samples(self, X: Any) -> Reals:
        """Estimates each row's pseudo-likelihood from one flipped unit, as scikit-learn does.

        Here the row and the seed pick that unit, so a row's score does not depend on its place.
        """
        check_is_fitted(self)
        return self._pseudo_likelihood(
            validate_data(self, X, accept_sparse="csr", reset=False)
        )

    def _pseudo_likelihood(self, X: Any) -> Reals:
        seed, width, scores = getattr(self, "_seed", 0), X.shape[1], []
        weights = np.ascontiguousarray(self.components_.T, np.float64)
        for lot in _lots(X, cells=SCORED_CELLS * width // max(weights.shape)):
            rows = np.asarray(lot, np.float64, order="C")
            # A checksum alone is linear in the bits, so its high ones are taken after mixing.
            mixed = (zlib.crc32(row, seed) * 0x9E3779B97F4A7C15 % 2**64 for row in rows)
            units = np.array([number * width >> 64 for number in mixed])
            changes = 1 - 2 * rows[np.arange(len(rows)), units]
            fields = rows @ weights + self.intercept_hidden_
            flipped = fields + changes[:, np.newaxis] * weights[units]
            gains = (_softplus(flipped) - _softplus(fields)).sum(axis=1)
            gains += changes * self.intercept_visible_[units]
            scores.append(-width * _softplus(gains))
        return np.concatenate(scores)


class BoltzmannMachine(
    base.ClassNamePrefixFeaturesOutMixin,
    base.TransformerMixin,
    base.DensityMixin,
    base.BaseEstimator,
):
    """A Boltzmann machine that tunes its own training, and whose `score` is a true likelihood.

    Args:
        n_components: Hidden units. With some, each is linked to each visible unit. With none,
            every pair of visible units is linked.
        binarize: Values above this are on, and the others off. NaN is unknown.
        estimator: As for `boltzkit.train`, and so are `l1`, `l2`, `epochs` and `time`.
        n_jobs: Threads; by default one for each core.
        random_state: Repeats the training, unless `time` is set.

    Attributes:
        network_: The `boltzkit.Network` that was learned.
        log_likelihood_: Its mean log-likelihood on the rows that the training held out, or on all.
        components_: The weights into each hidden unit, or with none, into each visible one.
        intercept_visible_: The visible units' biases.
        intercept_hidden_: The hidden units' biases.
    """

    def __init__(
        self,
        n_components: int = 0,
        *,
        binarize: float = 0.5,
        estimator: Any = "auto",
        l1: float | None = None,
        l2: float | None = None,
        epochs: int | None = None,
        time: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components, self.binarize, self.estimator = (
            n_components,
            binarize,
            estimator,
        )
        self.l1, self.l2, self.epochs, self.time = l1, l2, epochs, time
        self.n_jobs, self.random_state = n_jobs, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags

    def _cells(self, X: Any, reset: bool = False) -> NDArray[np.float32]:
        if not reset:
            check_is_fitted(self)
        X = validate_data(
            self, X, accept_sparse="csr", ensure_all_finite="allow-nan", reset=reset
        )
        lots = [
            np.where(np.isnan(lot), np.float32("nan"), lot > self.binarize)
            for lot in _lots(X)
        ]
        return np.concatenate(lots)

    @property
    def _threads(self) -> int | None:
        return self.n_jobs if self.n_jobs and self.n_jobs > 0 else None

    def fit(self, X: Any, y: None = None) -> Self:
        """Learns the distribution of the rows of `X`."""
        cells = self._cells(X, reset=True)
        training = train(
            cells,
            hidden=self.n_components or None,
            estimator=self.estimator,
            l1=self.l1,
            l2=self.l2,
            epochs=self.epochs,
            time=self.time,
            threads=self._threads,
            seed=_seed(self.random_state),
        )
        self.network_, width = training.network, cells.shape[1]
        self.components_ = self.network_.weights[
            width if self.n_components else 0 :, :width
        ].copy()
        self.intercept_visible_, self.intercept_hidden_ = np.split(
            -self.network_.thresholds, [width]
        )
        self.log_likelihood_, self._seed = training.log_likelihood, training.seed
        self._n_features_out = len(self.components_)
        return self

    def transform(self, X: Any) -> Reals:
        """Each hidden unit's probability of being on, or with none, each visible one's given the rest.

        Unknown cells are filled in first, by `complete`.
        """
        cells = self._cells(X)
        rows = self._completed(cells) if np.isnan(cells).any() else cells
        biases = (
            self.intercept_hidden_
            if self.intercept_hidden_.size
            else self.intercept_visible_
        )
        firing: Reals = np.exp(-_softplus(-(rows @ self.components_.T + biases)))
        return firing

    def complete(self, X: Any) -> Bits:
        """The rows as 0 and 1, with each NaN replaced by its more likely value."""
        return self._completed(self._cells(X))

    def _completed(self, cells: NDArray[np.float32]) -> Bits:
        return recall(
            self.network_,
            cells,
            keep=True,
            seed=self._seed,
            threads=self._threads,
        ).rows

    def _score(self, X: Any) -> Score:
        cells = self._cells(X)
        return score(self.network_, cells, seed=self._seed, threads=self._threads)

    def score_samples(self, X: Any) -> Reals:
        """Each row's log-likelihood: exact where that is affordable, and else estimated."""
        return self._score(X).rows

    def score(self, X: Any, y: None = None) -> float:
        """The mean log-likelihood of a row."""
        return self._score(X).log_likelihood

    def sample(self, n_samples: int = 1) -> Bits:
        """Draws rows from the machine."""
        check_is_fitted(self)
        drawn = sample(
            self.network_,
            reads=n_samples,
            seed=_seed(self.random_state),
            threads=self._threads,
        )
        return drawn.states[:, : self.n_features_in_]
