"""Whole trainings on one thread and on two, which must give the same model."""

import os
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from bench.learning.ours import call, save
from bench.suite import Suite, heading, ratio_cells, row, verdict

TARGET = 1.8


def _shared(name: str) -> Callable[[Suite], Path]:
    return lambda _: Path(os.environ["BOLTZKIT_DATA"]) / name


def _noisy_patterns(rows: int, width: int, share: float) -> Callable[[Suite], Path]:
    """Each row is two of 100 patterns laid over each other, with some bits flipped."""

    def make(suite: Suite) -> Path:
        random = np.random.default_rng(0)
        patterns = random.random((100, width)) < share / 2
        bits = patterns[random.integers(100, size=(2, rows))].any(axis=0)
        return save(suite, "patterns", bits ^ (random.random(bits.shape) < 0.02))

    return make


CASES: dict[str, tuple[Callable[[Suite], Path], dict[str, object]]] = {
    "rbm-784x500": (
        _noisy_patterns(5000, 784, 0.12),
        {"hidden": 500, "epochs": 30, "holdout": 0},
    ),
    "plants-128": (_shared("learn/plants.train.data.gz"), {"hidden": 128}),
    "plants-visible": (_shared("learn/plants.train.data.gz"), {}),
    "nltcs-exact": (_shared("learn/nltcs.train.data.gz"), {"hidden": 32}),
    "pseudolikelihood": (
        _noisy_patterns(50_000, 200, 0.3),
        {"estimator": "pseudolikelihood"},
    ),
    "1atzA": (_shared("tables/1atzA.fas.gz"), {}),
    "bfi-hidden": (_shared("tables/bfi.csv.gz"), {"hidden": 30, "epochs": 100}),
}


def run(suite: Suite) -> None:
    columns = "training", "one", "two", "ratio", "target", "result", "same model"
    heading("Seconds of training on one and two threads", *columns)
    models = [suite.scratch / f"threads-{count}.safetensors" for count in (1, 2)]
    for name in suite.select(CASES):
        source, options = CASES[name]
        data, times, is_same = source(suite), [], True
        for seed in suite.seeds[: 1 if suite.quick else 3]:
            runs = [
                call(suite, "train", data, output=path, seed=seed, threads=n, **options)
                for n, path in enumerate(models, 1)
            ]
            times.append([each["seconds"] for each in runs])
            is_same &= models[0].read_bytes() == models[1].read_bytes()
        one, two = map(median, zip(*times, strict=True))
        cells = f"{one:.2f}", f"{two:.2f}", *ratio_cells(one / two, TARGET)
        row(name, *cells, verdict(is_same))
