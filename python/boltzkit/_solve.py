"""The best state of a network."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from boltzkit._constrained import Model
from boltzkit._help import with_options
from boltzkit._job import Job, run
from boltzkit._network import Network
from boltzkit._result import SearchResult, by_label, number, result
from boltzkit._types import Bits, Clamps, Progress, Reals, Record
from boltzkit._watch import interruptible

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from boltzkit._options import SolveOptions


class Answers(NamedTuple):
    """Several answers: their objectives, and their states as the rows of a matrix."""

    objectives: Reals
    states: Bits


@result
class Solution(SearchResult):
    """What `solve` found. `solution[label]` is one variable's value."""

    network: Network
    """The model."""
    state: Bits
    """The best answer's values, in the order of `network.labels`."""
    reads: Answers
    """The independent answers, if `reads` was set. A run that is cut short may have fewer."""
    top: Answers
    """The best distinct answers, best first, if `top` was set."""
    kernel: str | None
    """The name of the kernel that led the search, if anything was annealed."""
    recovered: str | None
    """The constraints that were recognised among the penalties, if any were."""
    device: str | None = None
    """The GPU, if one was asked for."""
    steps: list[Record]
    """A machine's first updates, if `steps` was set."""
    gaussian: dict[str, float] | None
    """The Gaussian machine's parameters, if it ran."""
    outputs: list[Record]
    """Its graded outputs over the first read."""

    # Python would otherwise iterate by asking for the labels 0, 1, 2 and so on.
    __iter__ = None

    def __getitem__(self, label: Hashable) -> int:
        return int(self.state[self.network._index[label]])

    def as_dict(self) -> dict[Hashable, int]:
        """Each label's value."""
        return dict(zip(self.network.labels, self.state.tolist(), strict=True))

    def _summary(self) -> dict[str, object]:
        return {
            "model": self.network,
            "penalties": self.recovered,
            "device": self.device,
            "objective": self.objective,
            **super()._summary(),
            "reads": _span(self.reads.objectives),
            "top": _span(self.top.objectives),
            "state": by_label(self.network.labels, self.state, len(self.state)),
        }


def _span(objectives: Reals) -> str | None:
    if not objectives.size:
        return None
    return f"{objectives.size}, from {number(objectives.min())} to {number(objectives.max())}"


@with_options("SolveOptions")
@interruptible
def solve(
    model: Any,
    *,
    start: Any = None,
    clamp: Clamps | None = None,
    executor: Executor | None = None,
    tasks: int | None = None,
    progress: Progress = None,
    **options: Unpack[SolveOptions],
) -> Solution:
    """Searches for the state with the best objective. No option is needed.

    Args:
        model: A `Network`, or a path, a dimod model or a NetworkX graph.
        start: A result, a dict or a list to begin from. The answer is never worse than it.
        clamp: Variables to hold, as `{label: value}`.
        executor: A `concurrent.futures` executor or a Dask client to spread the run over.
        tasks: How many tasks the executor gets.
        progress: False for no bar, True for one even off a terminal, or a function of the
            fraction done and the best objective, which returns True to end the run.
    """
    if isinstance(model, Model):
        raise TypeError("a constrained model solves itself: `model.solve()`")
    network = model if isinstance(model, Network) else Network(model)

    def make(fields: Record) -> Solution:
        fields.update({name: Answers(*fields[name][::2]) for name in ("reads", "top")})
        return Solution(network=network, **fields)

    request = network._request(options, start, clamp)
    return run(Job(network._search), request, make, progress, executor, tasks)
