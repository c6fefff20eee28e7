"""The GPUs that `solve` can anneal on."""

from typing import Literal, NamedTuple

from boltzkit import _lib


class Adapter(NamedTuple):
    """A GPU as one graphics API sees it, or a driver that imitates one on the CPU."""

    number: int
    """What `solve(adapter=...)` takes."""
    name: str
    kind: Literal["discrete", "integrated", "other", "software"]
    api: str
    driver: str
    default: bool
    """Whether `device="gpu"` picks it. It never picks a software adapter."""


def devices() -> list[Adapter]:
    """The adapters, numbered from 0. There are none on a machine with no driver."""
    return [Adapter(**fields) for fields in _lib.devices()]
