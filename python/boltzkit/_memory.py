"""Networks as memories, and the completion of rows."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, Unpack

from boltzkit import _data, _lib
from boltzkit._help import with_options
from boltzkit._network import Network
from boltzkit._report import Sketched
from boltzkit._result import Result, listing, result
from boltzkit._types import Bits, Labels, Progress, Reals
from boltzkit._watch import watched

if TYPE_CHECKING:
    from boltzkit._options import DataOptions, MemorizeOptions, RecallOptions


@result
class Memory(Sketched, Result):
    """The network that `memorize` made."""

    network: Network
    """The memory."""
    unstable: list[int]
    """The patterns that it failed to hold, counted from 0."""

    def _summary(self) -> dict[str, object]:
        unstable = listing(self.unstable, len(self.unstable)) or "none"
        return {"network": self.network, "unstable": unstable, **super()._summary()}


@result
class Recalled(Sketched, Result):
    """What `recall` made of each cue."""

    rows: Bits
    """The complete rows."""
    labels: Labels
    """Their columns: the network's visible units."""
    mode: str
    """What was done: "clean", "fill" or "predict"."""
    changed: list[int]
    """How many known cells of each cue were changed."""
    probabilities: Reals | None
    """Each unit's probability of being on, if `probabilities` was set."""
    nearest: list[tuple[int, int]]
    """For a memory, the stored pattern nearest to each row, and how many units differ."""
    exact: bool
    """Whether nothing was sampled."""

    def _summary(self) -> dict[str, object]:
        nearest = listing((pattern for pattern, _ in self.nearest), len(self.nearest))
        return {
            "rows": len(self.rows),
            "mode": self.mode,
            "changed": listing(self.changed, len(self.changed)),
            "nearest": nearest or None,
            **super()._summary(),
        }


@with_options("MemorizeOptions")
def memorize(
    patterns: Any,
    *,
    reading: DataOptions | None = None,
    progress: Progress = None,
    **options: Unpack[MemorizeOptions],
) -> Memory:
    """Makes a network in which the rows of `patterns` are stable states.

    It gives a `RuntimeWarning` if some are not. The arguments are those of `train`.
    """
    rows, keywords = _data.rows(patterns, reading), dict(options)
    outputs = (
        [] if (wanted := keywords.pop("outputs", None)) is None else rows.names(wanted)
    )
    memory = watched(
        lambda poll: _lib.memorize(rows.native, keywords, outputs, poll),
        lambda fields: Memory(network=rows.network(fields.pop("network")), **fields),
        progress,
    )
    if memory.unstable:
        unstable = listing(memory.unstable, len(memory.unstable))
        warnings.warn(
            f"these patterns are not held: {unstable}", RuntimeWarning, stacklevel=2
        )
    return memory


@with_options("RecallOptions")
def recall(
    model: Any,
    cues: Any,
    *,
    reading: DataOptions | None = None,
    progress: Progress = None,
    **options: Unpack[RecallOptions],
) -> Recalled:
    """Cleans `cues` with a memory, or fills in their unknown cells with any other network.

    An unknown cell is NaN, or in a column that a data frame lacks. The rest is as for `score`.
    """
    network = Network(model)
    rows = _data.rows(cues, reading, network, are_cues=True)
    return watched(
        lambda poll: _lib.recall(network._native, rows.native, options, poll),
        lambda fields: Recalled(labels=rows.labels, **fields),
        progress,
    )
