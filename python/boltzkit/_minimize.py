"""The least value of a function or a formula, in the manner of SciPy's global optimisers."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from boltzkit import _inputs, _lib
from boltzkit._constrained import Slack, feasibility
from boltzkit._help import with_options
from boltzkit._limits import limits_of, listed
from boltzkit._result import Result, by_label, listing, result
from boltzkit._types import Drawn, Progress, Reals, Record, Schedule, TracePoint
from boltzkit._watch import watched

if TYPE_CHECKING:
    from boltzkit._options import MinimizeOptions

Listener: TypeAlias = Callable[[Reals, float], object]

_SCIPY_FIELDS = (
    "x",
    "fun",
    "success",
    "status",
    "message",
    "nfev",
    "nit",
    "njev",
    "nhev",
)
# SciPy's ways to tune its own methods, whose likeness in spelling to ours would mislead.
_NEAREST = {
    "maxiter": "maxfun",
    "initial_temp": "hot",
    "no_local_search": "no_polish",
    "polish": "no_polish",
    "workers": "vectorized",
}


@result
class Minimum(Result):
    """What `minimize` found. SciPy's fields can be read as keys too: `minimum["x"]`."""

    x: Reals
    """The best point."""
    fun: float
    """The function's value there."""
    feasible: bool
    """Whether every constraint holds there. If not, it is the point that came nearest."""
    slacks: list[Slack]
    """How it stands with each constraint."""
    nfev: int
    """The points at which the function was evaluated."""
    names: list[str] | None
    """A formula's variables, in the order of `x`."""
    schedule: Schedule | None
    """The temperatures, if the options asked for plain annealing."""
    trace: list[TracePoint]
    """The course of the run."""
    path: list[Record]
    """Up to 1,024 points that the search stood at: `evaluations`, `phase`, `objective`, `values`."""
    njev: int = 0
    """No derivative is evaluated."""
    nhev: int = 0
    """Nor any second derivative."""
    _outcome: _lib.Outcome
    _variables: list[tuple[float, float, bool]]
    _formula: tuple[str, list[tuple[str, bool]]] | None

    @property
    def success(self) -> bool:
        """Whether the search came to its own end or its budget's, at a feasible point."""
        return self.feasible and self.stop != "interrupted"

    @property
    def maxcv(self) -> float:
        """The most by which a constraint is broken."""
        return max(
            (-row["slack"] for row in self.slacks if not row["holds"]), default=0.0
        )

    @property
    def status(self) -> int:
        """0 on success, and else 1."""
        return int(not self.success)

    @property
    def nit(self) -> int:
        """Sweeps, each of which is one evaluation for each variable."""
        return self.nfev // max(len(self.x), 1)

    def keys(self) -> tuple[str, ...]:
        """SciPy's fields."""
        return _SCIPY_FIELDS

    def __iter__(self) -> Iterator[str]:
        return iter(_SCIPY_FIELDS)

    def __getitem__(self, key: str) -> Any:
        if key not in _SCIPY_FIELDS:
            raise KeyError(key)
        return getattr(self, key)

    def _draw(self) -> Drawn:
        if self._formula is None:
            return _lib.draw(self._outcome, self._variables)
        return _lib.draw(
            self._outcome, (_lib.Formula(*self._formula), self._formula[0])
        )

    def _summary(self) -> dict[str, object]:
        size = len(self.x)
        x = by_label(self.names, self.x, size) if self.names else listing(self.x, size)
        return {
            "fun": self.fun,
            "x": x,
            "feasible": feasibility(self.slacks),
            "nfev": self.nfev,
            **super()._summary(),
        }


@with_options("MinimizeOptions")
def minimize(
    func: Callable[..., Any] | str,
    bounds: Any,
    args: Any = (),
    *,
    constraints: Any = (),
    x0: Any = None,
    maxfun: float | None = None,
    callback: Callable[..., object] | None = None,
    integrality: Any = None,
    vectorized: bool = False,
    rng: Any = None,
    progress: Progress = None,
    **options: Unpack[MinimizeOptions],
) -> Minimum:
    """Searches for the least value of a function within bounds. It needs no derivative.

    Args:
        func: `func(x, *args)`, which is never called outside the bounds, and whose NaNs are
            rejected. Or a formula's text, in which the variables are `x[0]`, `x[1]` and so on.
        bounds: A `(low, high)` for each variable, or SciPy's `Bounds`. For a formula, a dict
            names the variables: `{"x": (-5, 5), "y[1..3]": (0, 1)}`.
        args: Further arguments of `func`.
        constraints: For a formula, texts such as `"x^2 + y <= 3"`. For a function, SciPy's
            `NonlinearConstraint`, `LinearConstraint` or dicts. They hold to within 1e-6.
        x0: A point or a result to begin from. The answer is never worse than it.
        maxfun: SciPy's name for `evaluations`.
        callback: Hears of each new best point, as `callback(x, f, context)`, `callback(x, f)`,
            `callback(x)` or `callback(intermediate_result)`. True or StopIteration ends the run.
        integrality: Whether each entry of `bounds` takes only whole numbers.
        vectorized: Whether `func` takes points as the columns of a matrix, and returns a value
            for each.
        rng: SciPy's name for `seed`. Either may be a NumPy generator.
        progress: As for `solve`.
    """
    keywords = _keywords(options, evaluations=("maxfun", maxfun), seed=("rng", rng))
    if hasattr(keywords.get("seed"), "bytes"):
        keywords["seed"] = int.from_bytes(keywords["seed"].bytes(4))
    variables = _variables(bounds, integrality)
    # A pandas series would give its cell `x` for the attribute.
    x0 = x0.to_numpy() if hasattr(x0, "to_numpy") else x0
    if isinstance(x0, Mapping) and not hasattr(x0, "x"):
        raise TypeError("`x0` must be a list, in the order of `bounds`")
    start = (
        None
        if x0 is None
        else _inputs.reals(getattr(x0, "x", x0), "`x0`").ravel().tolist()
    )
    listener = None if callback is None else _listener(callback)
    args = args if isinstance(args, tuple) else (args,)
    constraints = listed(constraints)
    if isinstance(func, str):
        if not all(isinstance(each, str) for each in constraints):
            raise TypeError('a formula\'s constraints are texts, such as "x + y <= 1"')
        if args or vectorized:
            raise ValueError(
                "`args` and `vectorized` are for a function, not for a formula"
            )
        names = list(bounds) if isinstance(bounds, Mapping) else None
        declarations = [
            (f"{names[at] if names else f'x[{at}]'}={low!r}..{high!r}", is_whole)
            for at, (low, high, is_whole) in enumerate(variables)
        ]
        return _minimize_formula(
            func, declarations, constraints, start, listener, keywords, progress
        )
    if not callable(func):
        raise TypeError(f"`func` must be a function or a formula's text, not {func!r}")

    call = (lambda x: func(x, *args)) if args else func
    call = _over_rows(call) if vectorized else call
    middle = [
        np.ceil(low) if is_whole else (low + high) / 2
        for low, high, is_whole in variables
    ]
    limits = limits_of(constraints, np.array(middle)) if constraints else None
    return watched(
        lambda poll: _lib.minimize_function(
            (call, vectorized, limits), listener, variables, start, keywords, poll
        ),
        lambda outcome: Minimum(
            names=None,
            _outcome=outcome,
            _variables=variables,
            _formula=None,
            **_fields(outcome),
        ),
        progress,
    )


def _fields(outcome: _lib.Outcome) -> Record:
    fields = outcome.fields(0)
    if not fields["feasible"]:
        fields["message"] += f"; feasible: {feasibility(fields['slacks'])}"
    return fields


def _minimize_formula(
    text: str,
    declarations: list[tuple[str, bool]],
    constraints: list[str],
    start: list[float] | None,
    listener: Listener | None,
    keywords: Record,
    progress: Progress,
) -> Minimum:
    formula = _lib.Formula(text, declarations, constraints)
    places = formula.places
    if start is not None and len(start) == len(places):
        start = [value for _, value in sorted(zip(places, start, strict=True))]
    reordered = listener and (lambda x, value: listener(x[places], value))

    def make(outcome: _lib.Outcome) -> Minimum:
        fields = _fields(outcome)
        fields["x"] = fields["x"][places]
        for point in fields["path"]:
            point["values"] = [point["values"][place] for place in places]
        return Minimum(
            names=formula.names,
            _outcome=outcome,
            _variables=[],
            _formula=(text, declarations),
            **fields,
        )

    return watched(
        lambda poll: formula.minimize(reordered, start, keywords, poll), make, progress
    )


def _keywords(options: Mapping[str, object], **aliases: tuple[str, object]) -> Record:
    keywords = dict(options)
    for name in keywords.keys() & _NEAREST:
        raise TypeError(
            f"there is no option `{name}`; the nearest here is `{_NEAREST[name]}`"
        )
    for name, (alias, value) in aliases.items():
        if value is not None:
            if keywords.get(name) is not None:
                raise TypeError(
                    f"`{alias}` is another name for `{name}`; give one of them"
                )
            keywords[name] = value
    return keywords


def _variables(bounds: Any, integrality: Any) -> list[tuple[float, float, bool]]:
    if hasattr(bounds, "lb"):
        bounds = np.column_stack(np.broadcast_arrays(bounds.lb, bounds.ub))
    elif isinstance(bounds, Mapping | Iterator):
        bounds = list(bounds.values() if isinstance(bounds, Mapping) else bounds)
    pairs = _inputs.reals(bounds, "`bounds`")
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not np.isfinite(pairs).all():
        raise ValueError("`bounds` must hold a finite (low, high) for each variable")
    whole = (
        _inputs.reals(False if integrality is None else integrality, "`integrality`")
        != 0
    )
    if whole.shape not in ((), (1,), (len(pairs),)):
        raise ValueError(
            f"`integrality` must have one value for each of the {len(pairs)} bounds"
        )
    flags = np.broadcast_to(whole, len(pairs)).tolist()
    return [
        (low, high, flag)
        for (low, high), flag in zip(pairs.tolist(), flags, strict=True)
    ]


def _over_rows(call: Callable[[Reals], Any]) -> Callable[[Reals], Reals]:
    def evaluate(rows: Reals) -> Reals:
        values = _inputs.reals(call(rows.T), "the function's values").ravel()
        if len(values) != len(rows):
            raise ValueError(
                f"a vectorized function must return a value for each of the {len(rows)} "
                f"column(s) of its argument, not {len(values)}; sum over axis 0"
            )
        return values

    return evaluate


def _listener(callback: Callable[..., object]) -> Listener:
    """SciPy's optimisers pass their callbacks different things, so the signature decides."""
    if not callable(callback):
        raise TypeError(f"`callback` must be a function, not {callback!r}")
    try:
        signature = inspect.signature(callback)
    except ValueError:
        signature = inspect.signature(lambda x: None)
    wants_result = list(signature.parameters) == ["intermediate_result"]
    count = next((count for count in (3, 2) if _takes(signature, count)), 1)

    def listen(x: Reals, value: float) -> object:
        try:
            if wants_result:
                return callback(intermediate_result=SimpleNamespace(x=x, fun=value))
            return callback(*(x, value, 0)[:count])
        except StopIteration:
            return True

    return listen


def _takes(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*range(count))
    except TypeError:
        return False
    return True
