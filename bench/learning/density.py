"""Test log-likelihoods on public data, and importance sampling against exact sums."""

import os
from pathlib import Path
from statistics import median

import numpy as np

from bench.learning.ours import call, read_model
from bench.suite import BenchError, Suite, heading, row, verdict

# The data, the hidden units and the target.
CASES = [
    ("nltcs", 0, -6.03),
    ("plants", 0, -13.35),
    ("dna", 0, -80.5),
    ("mushrooms", 0, -10.3),
    ("nltcs", 32, -6.00),
    ("plants", 128, -12.6),
]
NAMES = ["nltcs", "plants", "dna", "mushrooms"]
LONGEST = 60.0
HIDDEN = 20


def _file(name: str, part: str) -> Path:
    return Path(os.environ["BOLTZKIT_DATA"]) / "learn" / f"{name}.{part}.data.gz"


def _check_nltcs(model: Path, reported: float) -> None:
    """Rescores by listing all states of the 16 visible units."""
    weights, thresholds = read_model(model)
    test = np.loadtxt(_file("nltcs", "test"), delimiter=",")
    states = np.arange(2**16)[:, None] >> np.arange(16) & 1
    rows = np.vstack([test, states])
    fields = rows @ weights[:16] - thresholds
    logs = (rows * (fields[:, :16] - thresholds[:16])).sum(axis=1) / 2
    logs += np.logaddexp(0, fields[:, 16:]).sum(axis=1)
    found = logs[: len(test)].mean() - np.logaddexp.reduce(logs[len(test) :])
    if abs(found - reported) > 1e-8:
        raise BenchError(f"nltcs: reported {reported}, but it scores {found}")


def likelihood(suite: Suite) -> None:
    columns = "data", "hidden", "seconds", "test log-likelihood", "independent"
    heading("Test log-likelihood", *columns, "target", "result")
    model = suite.scratch / "density.toml"
    for name, hidden, target in CASES:
        if not suite.select([name]):
            continue
        seconds, scores = [], []
        for seed in suite.seeds[: 1 if suite.quick else 3]:
            options = {"valid": _file(name, "valid"), "hidden": hidden, "seed": seed}
            run = call(suite, "train", _file(name, "train"), output=model, **options)
            seconds.append(run["wall_seconds"])
            scores.append(call(suite, "score", model, _file(name, "test"), seed=seed))
            if name == "nltcs":
                _check_nltcs(model, scores[-1]["log_likelihood"])
        worst = min(scores, key=lambda score: score["log_likelihood"])
        value = worst["log_likelihood"]
        error = "exact" if worst["exact"] else f"± {worst['standard_error']:.3f}"
        shown = f"{value:.3f} {error} (worst of {len(scores)})"
        met = value >= target and max(seconds) <= LONGEST
        cells = f"{median(seconds):.1f}", shown, f"{worst['independent']:.2f}"
        row(name, hidden, *cells, target, verdict(met))


def importance(suite: Suite) -> None:
    columns = "data", "exact log Z", "largest miss", "in stated errors"
    heading(f"Importance sampling, {HIDDEN} hidden units", *columns, "target", "result")
    model = suite.scratch / "importance.toml"
    for name in suite.select(NAMES[1:]):
        train, test = _file(name, "train"), _file(name, "test")
        call(suite, "train", train, hidden=HIDDEN, epochs=100, seed=1, output=model)
        exact = call(suite, "score", model, test)
        if not exact["exact"]:
            raise BenchError(f"{name}: log Z was not summed exactly")
        runs = [
            call(suite, "score", model, test, "--estimate", seed=seed)
            for seed in suite.seeds[: 2 if suite.quick else None]
        ]
        misses = np.array([abs(run["log_z"] - exact["log_z"]) for run in runs])
        errors = max(misses / [run["standard_error"] for run in runs])
        cells = f"{exact['log_z']:.4f}", f"{misses.max():.4f}", f"{errors:.1f}"
        row(name, *cells, "0.05 and 3", verdict(misses.max() <= 0.05 and errors <= 3))
