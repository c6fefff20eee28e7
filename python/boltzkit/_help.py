"""Docstrings that list options and fields, and the options' types, from where each is described.

`python -m boltzkit._help` prints `_options.py`, and a test keeps that file current.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

from boltzkit import _lib

Documented = TypeVar("Documented")

OPTIONS = dict(_lib.describe_options())
_HEADER = '''\
"""The keywords of each call, for type checkers and editors.

Generated from the library: python -m boltzkit._help > python/boltzkit/_options.py
"""
# fmt: off

from collections.abc import Iterable
from typing import Literal, TypedDict
'''


def with_options(*kinds: str) -> Callable[[Documented], Documented]:
    """Ends a docstring with the options of these kinds."""
    lines = [
        f"    {name}: {text}." for kind in kinds for name, _, text in OPTIONS[kind]
    ]

    def extend(documented: Documented) -> Documented:
        own = inspect.cleandoc(documented.__doc__ or "")
        documented.__doc__ = "\n".join([own, "", "Options:", *lines])
        return documented

    return extend


class _WithFields:
    """A class's docstring, which reads the descriptions of its fields only when it is wanted."""

    def __init__(self, own: str) -> None:
        self.own = inspect.cleandoc(own)

    def __get__(self, _: object, kind: type) -> str:
        fields: dict[str, str] = {}
        for each in kind.__mro__:
            if isinstance(vars(each).get("__doc__"), _WithFields):
                fields |= _described_fields(each)
        lines = (f"    {name}: {text}" for name, text in fields.items())
        return "\n".join([self.own, "", "Attributes:", *lines])


def _described_fields(kind: type) -> dict[str, str]:
    """Python drops the text under a field, so it comes from the source."""
    try:
        (definition,) = ast.parse(inspect.getsource(kind)).body
    except OSError:
        return {}
    fields = {}
    for pair in pairwise(ast.iter_child_nodes(definition)):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                fields[name] = " ".join(text.split())
    return fields


def with_fields(kind: type[Documented]) -> type[Documented]:
    """Ends a class's docstring with its fields, and those of its bases."""
    kind.__doc__ = _WithFields(kind.__doc__ or "")  # type: ignore[assignment]
    return kind


def stubs() -> str:
    """A class for each kind. It inherits the options that it shares with a whole family."""
    search = OPTIONS["OrderOptions"]
    run = [option for option in search if option[0] in ("seed", "threads")]
    bases = {"SearchOptions": search, "RunOptions": run, "TypedDict": []}
    classes = [_HEADER]
    for kind, options in {
        "RunOptions": run,
        "SearchOptions": search,
        **OPTIONS,
    }.items():
        base = next(b for b in bases if b != kind and set(bases[b]) <= set(options))
        fields = (
            f'{name}: {hint} | None\n"""{text}."""\n'
            for name, hint, text in options
            if (name, hint, text) not in bases[base]
        )
        body = textwrap.indent("".join(fields) or "pass\n", "    ")
        classes.append(f"class {kind}({base}, total=False):\n{body}")
    return "\n\n".join(classes)


if __name__ == "__main__":
    print(stubs(), end="")
