"""The library's own words for its options, as docstrings and as types.

`python -m boltzkit._help` prints `_options.py`, and a test keeps that file current.
"""

import inspect
import textwrap
from collections.abc import Callable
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


def stubs() -> str:
    classes = [_HEADER]
    for kind, options in OPTIONS.items():
        fields = (
            f'{name}: {hint} | None\n"""{text}."""\n' for name, hint, text in options
        )
        body = textwrap.indent("".join(fields), "    ")
        classes.append(f"class {kind}(TypedDict, total=False):\n{body}")
    return "\n\n".join(classes)


if __name__ == "__main__":
    print(stubs(), end="")
