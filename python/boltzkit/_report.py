"""Results as figures, as a page, and in a notebook."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

from boltzkit import _lib
from boltzkit._types import Path, RenderedReport


class Figure(NamedTuple):
    """A picture of part of a result. A notebook shows it."""

    title: str
    caption: str
    svg: str
    """The picture, as an SVG document."""
    csv: str
    """The numbers that it shows."""

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"

    def _repr_svg_(self) -> str:
        return self.svg


class Reported:
    """Has figures and a report, which are drawn when they are first wanted."""

    def _draw(self) -> RenderedReport:
        raise NotImplementedError

    @cached_property
    def _drawn(self) -> RenderedReport:
        return self._draw()

    def figures(self) -> dict[str, Figure]:
        """The figures by their names, in the order of the report."""
        return {name: Figure(*figure) for name, *figure in self._drawn[2]}

    def save_report(self, path: Path) -> None:
        """Writes the facts and the figures as one HTML page, which needs no other file."""
        _lib.write_atomic(path, self._drawn[0])

    def _repr_html_(self) -> str:
        return self._drawn[1]


class LazilyReported(Reported):
    """Is drawn from the user's data. A pickle holds the drawing, and not the data."""

    _sketch: _lib.LazyReport

    def _draw(self) -> RenderedReport:
        return self._sketch.draw()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_drawn": self._drawn, "_sketch": None}
