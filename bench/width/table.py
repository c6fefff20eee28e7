"""The table of times and memory that commands and calls share."""

from collections.abc import Sequence
from typing import NamedTuple

from bench.suite import heading, row
from bench.width.inputs import Sizes


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.01 else f"{seconds * 1e3:.2g}"


class Table:
    """Prints its heading before the first row, and a kind's sizes before the first row of that kind."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.sizes: Sizes | None = None

    def add(
        self,
        name: str,
        sizes: Sizes,
        costs: Sequence[Cost],
        peer: tuple[str, float] | None,
    ) -> None:
        if self.sizes is None:
            heading(
                self.title,
                "job",
                "ms",
                "MB",
                "growth",
                "peer on the large, ms",
                "ratio",
            )
        if sizes != self.sizes:
            row(f"**{sizes}**", *[""] * 5)
        self.sizes = sizes
        _, usual, large = (cost.seconds for cost in costs)
        beside = ["", ""]
        if peer:
            beside = [
                f"{_milliseconds(peer[1])} ({peer[0]})",
                f"{peer[1] / large:.1f}×",
            ]
        row(
            name,
            " / ".join(_milliseconds(cost.seconds) for cost in costs),
            " / ".join(f"{cost.megabytes:.0f}" for cost in costs),
            f"{large / usual:.1f}×",
            *beside,
        )
