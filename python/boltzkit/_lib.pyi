"""The native half of the package: crates/boltzkit-py."""

from collections.abc import Callable, Mapping
from typing import Any, Self, TypeAlias, TypeVar, final

import numpy as np
from numpy.typing import NDArray

from boltzkit._expression import Polynomial
from boltzkit._limits import Limits
from boltzkit._types import (
    Bits,
    Drawn,
    Labels,
    Path,
    Poll,
    Reals,
    Record,
    Request,
    Terms,
)

_T = TypeVar("_T")
_Ending: TypeAlias = tuple[_T | None, BaseException | None]
_Keywords: TypeAlias = Mapping[str, object]
_Listener: TypeAlias = Callable[[Reals, float], object]
_Parts: TypeAlias = tuple[
    list[tuple[str, float, float]],
    bool,
    Polynomial,
    list[tuple[str, Polynomial, float, float]],
]

VERSION: str
MOST_VARIABLES: int

@final
class Network:
    def __new__(
        cls,
        view: str,
        labels: Labels,
        terms: list[Terms],
        matrix: Terms | None,
        constant: float,
        maximize: bool,
    ) -> Self: ...
    @staticmethod
    def read(path: Path, words: str | None) -> Network: ...
    def write(self, path: Path, words: str | None) -> list[str]: ...
    def machine(self) -> tuple[float, list[str], object, object]: ...
    def roles(self) -> list[str]: ...
    def with_machine(
        self,
        temperature: float,
        roles: list[str],
        legend: object,
        reading: object = None,
    ) -> Network: ...
    def with_sense(self, maximize: bool) -> Network: ...
    def minimized_as(self, view: str) -> Network: ...
    def labels(self) -> Labels: ...
    @property
    def view(self) -> str: ...
    @property
    def maximize(self) -> bool: ...
    @property
    def constant(self) -> float: ...
    @property
    def links(self) -> int: ...
    def thresholds(self) -> Reals: ...
    def fill_weights(self, matrix: Reals) -> None: ...
    def terms(self) -> Terms: ...
    def objectives(self, states: Bits) -> Reals: ...

@final
class Outcome:
    def __new__(cls, packed: bytes) -> Self: ...
    @property
    def conclusive(self) -> bool: ...
    def fields(self, size: int) -> Record: ...

@final
class Split:
    def __new__(cls, samples: bool, request: Request) -> Self: ...
    def plan(
        self, network: Network, workers: int, tasks: int | None
    ) -> dict[str, int]: ...
    def run(
        self,
        network: Network,
        plan: dict[str, int],
        task: int,
        elapsed: float,
        poll: Poll | None,
    ) -> _Ending[Outcome]: ...
    def combine(
        self,
        network: Network,
        plan: dict[str, int],
        parts: list[Outcome],
        seconds: float,
    ) -> Outcome | None: ...

@final
class Formula:
    def __new__(
        cls,
        text: str,
        declarations: list[tuple[str, bool]],
        constraints: list[str] = ...,
    ) -> Self: ...
    @property
    def names(self) -> list[str]: ...
    @property
    def places(self) -> list[int]: ...
    def minimize(
        self,
        improved: _Listener | None,
        start: list[float] | None,
        keywords: _Keywords,
        poll: Poll | None,
    ) -> _Ending[Outcome]: ...

@final
class Problem:
    def __new__(cls, source: tuple[Any, ...], is_tour: bool) -> Self: ...
    def labels(self) -> Labels | None: ...
    def routed(
        self, labels: Labels, open: bool, first: int | None, last: int | None
    ) -> Problem: ...
    def solve(
        self, keywords: _Keywords, start: list[int] | None, poll: Poll | None
    ) -> _Ending[Outcome]: ...

@final
class Data:
    def __new__(cls, labels: Labels, is_spin: bool) -> Self: ...
    @staticmethod
    def filled(like: Data | Network, cells: Bits, counts: Reals | None) -> Data: ...
    @staticmethod
    def read(
        paths: list[Path],
        keywords: _Keywords,
        like: Data | Network | None,
        are_cues: bool,
    ) -> Data: ...
    def labels(self) -> Labels: ...

@final
class Rbm:
    def __new__(cls, visible: int, hidden: int, batch: int, seed: int) -> Self: ...
    def fit(
        self, rows: NDArray[np.float32], rate: float, poll: Poll | None
    ) -> BaseException | None: ...
    def parts(self) -> list[NDArray[np.float32]]: ...

@final
class Sketch:
    def draw(self) -> Drawn: ...

def draw(outcome: Outcome | None, subject: object) -> Drawn: ...
def write_atomic(path: Path, text: str) -> None: ...
def command(words: list[str]) -> int: ...
def devices() -> list[Record]: ...
def describe_options() -> list[tuple[str, list[tuple[str, str, str]]]]: ...
def solve(
    network: Network, request: Request, poll: Poll | None
) -> _Ending[Outcome]: ...
def sample(
    network: Network, request: Request, poll: Poll | None
) -> _Ending[Outcome]: ...
def analyze(
    network: Network, request: Request, start: str | None, poll: Poll | None
) -> _Ending[Outcome]: ...
def anneal_reads(
    network: Network,
    keywords: _Keywords,
    temperatures: Reals | None,
    starts: Bits | None,
    poll: Poll | None,
) -> _Ending[Record]: ...
def parse_constrained(name: str, bytes: bytes, words: str | None) -> _Parts: ...
def solve_constrained(
    parts: _Parts, keywords: _Keywords, start: list[int] | None, poll: Poll | None
) -> _Ending[Outcome]: ...
def minimize_function(
    function: tuple[Callable[[Reals], Any], bool, Limits | None],
    improved: _Listener | None,
    variables: list[tuple[float, float, bool]],
    start: list[float] | None,
    keywords: _Keywords,
    poll: Poll | None,
) -> _Ending[Outcome]: ...
def anneal(
    functions: Record, keywords: _Keywords, poll: Poll | None
) -> _Ending[tuple[Outcome, Any, list[tuple[float, Any]]]]: ...
def train(
    data: Data,
    keywords: _Keywords,
    outputs: list[str],
    links: list[tuple[str, str]] | None,
    start: Network | None,
    valid: Data | None,
    poll: Poll | None,
) -> _Ending[Record]: ...
def score(
    network: Network, data: Data, keywords: _Keywords, poll: Poll | None
) -> _Ending[Record]: ...
def memorize(
    data: Data, keywords: _Keywords, outputs: list[str], poll: Poll | None
) -> _Ending[Record]: ...
def recall(
    network: Network, cues: Data, keywords: _Keywords, poll: Poll | None
) -> _Ending[Record]: ...
