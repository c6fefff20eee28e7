"""Progress while a run goes on, and the best so far when it is cut short."""

from __future__ import annotations

import functools
import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from boltzkit._types import Poll, Progress

Raw = TypeVar("Raw")
Made = TypeVar("Made")
Arguments = ParamSpec("Arguments")

QUIET_SECONDS = 0.5
SECONDS_BETWEEN_DRAWINGS = 0.1
BAR_WIDTH = 30

# In a tuple, which is new for each run even where the result is the same object.
_best_so_far: tuple[Any] = (None,)


def best_so_far() -> Any:
    """The result of the last run that Ctrl-C or an exception cut short.

    It is of the type that the call would have returned, or None if the run had no answer yet.
    """
    return _best_so_far[0]


def interruptible(call: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """Keeps `best_so_far` from giving an earlier result when Ctrl-C comes before `call` has its own."""

    @functools.wraps(call)
    def guarded(*args: Arguments.args, **keywords: Arguments.kwargs) -> Made:
        global _best_so_far
        earlier = _best_so_far
        try:
            return call(*args, **keywords)
        except KeyboardInterrupt:
            if _best_so_far is earlier:
                _best_so_far = (None,)
            raise

    return guarded


def warn(message: str | Warning, category: type[Warning] = UserWarning) -> None:
    """Gives a warning that points at the user's line, however deep in the package it arose."""
    package, frame, level = os.path.dirname(__file__), sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == package:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


class _Bar:
    """A line on standard error or a bar in a notebook, which a short run never draws."""

    def __init__(self, is_forced: bool) -> None:
        self._is_forced = is_forced
        self._began = time.monotonic()
        self._due = QUIET_SECONDS
        self._width = 0
        self._output: Any = None

    def __call__(self, fraction: float, best: float | None) -> None:
        seconds = time.monotonic() - self._began
        if seconds < self._due:
            return
        self._due = seconds + SECONDS_BETWEEN_DRAWINGS
        text = f"{fraction:4.0%}  {seconds:.0f} s"
        text += "" if best is None else f"  best {best:.10g}"
        if _is_in_notebook():
            page = f'<progress value="{fraction:.3f}"></progress> {text}'
            self._display({"text/html": page, "text/plain": text})
        elif sys.stderr and (self._is_forced or sys.stderr.isatty()):
            line = f"[{'#' * int(fraction * BAR_WIDTH):{BAR_WIDTH}}] {text}"
            self._width = max(self._width, len(line))
            print(f"\r{line:{self._width}}", end="", file=sys.stderr, flush=True)

    def _display(self, content: dict[str, str]) -> None:
        if self._output is None:
            from IPython.display import display

            self._output = display(content, raw=True, display_id=True)
        else:
            self._output.update(content, raw=True)

    def clear(self) -> None:
        if self._output is not None:
            self._display({"text/html": "", "text/plain": ""})
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def watched(
    run: Callable[[Poll | None], tuple[Raw | None, BaseException | None]],
    make: Callable[[Raw], Made],
    progress: Progress,
) -> Made:
    """Calls `run`, and makes its result. An exception that cut it short is raised as itself."""
    global _best_so_far
    if not (progress is None or isinstance(progress, bool) or callable(progress)):
        raise TypeError(
            f"`progress` must be True, False or a function, not {progress!r}"
        )
    bar = _Bar(is_forced=progress is True)
    try:
        raw, error = run(
            progress if callable(progress) else None if progress is False else bar
        )
    finally:
        bar.clear()
    if error is None:
        assert raw is not None
        return make(raw)
    _best_so_far = (None if raw is None else make(raw),)
    if raw is not None and isinstance(error, KeyboardInterrupt):
        error.add_note("boltzkit.best_so_far() gives the result up to here.")
    raise error
