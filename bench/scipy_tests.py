"""Runs SciPy's own tests of its two global optimisers, with `boltzkit.minimize` in their place.

    python bench/scipy_tests.py [PYTEST'S OPTIONS]

The test files are those that SciPy installs. A test that never calls the optimiser checks SciPy's
internals, and is left out of the counts.
"""

import functools
import sys
import tempfile
from collections import Counter
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import boltzkit

OPTIMISERS = ("dual_annealing", "differential_evolution")


class Tally:
    """A pytest plugin that counts the outcomes of the tests that reach boltzkit."""

    def __init__(self) -> None:
        self.reached: str | None = None
        self.counts: Counter[tuple[str, str]] = Counter()
        self.failures: list[str] = []

    def stand_in(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        self.reached = name
        return boltzkit.minimize(*arguments, **keywords)

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        def names_one(item: Any) -> bool:
            return not {*OPTIMISERS}.isdisjoint(item.function.__code__.co_names)

        items[:] = filter(names_one, items)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "call" and self.reached:
            self.counts[self.reached, report.outcome] += 1
            if report.failed:
                reason = " ".join(report.longrepr.reprcrash.message.split())
                self.failures.append(f"{report.head_line}: {reason:.300}")
        if report.when == "teardown":
            self.reached = None


def main() -> None:
    # By name, so that type checks do not need them installed.
    pytest: Any = import_module("pytest")
    optimize: Any = import_module("scipy.optimize")
    tally = Tally()
    for name in OPTIMISERS:
        setattr(optimize, name, functools.partial(tally.stand_in, name))
    folder = Path(optimize.__file__).parent / "tests"
    files = [str(folder / f"test__{name}.py") for name in OPTIMISERS]
    with tempfile.NamedTemporaryFile(suffix=".ini") as no_settings:
        quiet = ["-q", "--tb=no", "-rN", "--disable-warnings", "-p", "no:cacheprovider"]
        pytest.main([*files, "-c", no_settings.name, *quiet, *sys.argv[1:]], [tally])
    print(*tally.failures, sep="\n")
    for (name, outcome), count in sorted(tally.counts.items()):
        print(f"SciPy {version('scipy')}, {name}: {count} {outcome}")


if __name__ == "__main__":
    main()
