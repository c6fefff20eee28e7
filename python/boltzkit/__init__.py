"""Simulated annealing and stochastic neural networks.

>>> import boltzkit
>>> triangle = boltzkit.Network.max_cut({("a", "b"): 1, ("b", "c"): 2, ("a", "c"): 4})
>>> boltzkit.solve(triangle).objective
6.0

A `Network` is a QUBO, an Ising model, a cut or a Boltzmann machine: `solve`, `sample`, `scan` or
`analyze` it. `train` and `memorize` make one from data, for `score` and `recall`. A `Model` has
constraints, and a `Polynomial` has clauses or longer products. `tour`, `route` and `assign` find
orders. `minimize` takes a function of numbers, or a cost over a `Permutation`, `Routes`, a `Subset`
or `Choices`. `anneal` takes a state and moves of your own.

`boltzkit.dimod` has samplers for dimod, and `boltzkit.sklearn` has scikit-learn estimators.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from boltzkit import _lib

__version__: str = _lib.VERSION

if TYPE_CHECKING:
    from boltzkit._public import *
else:
    # The `boltzkit` command starts here too, and must not wait for NumPy.
    def __getattr__(name: str) -> object:
        if name in ("dimod", "sklearn"):
            return import_module(f"boltzkit.{name}")
        if name == "__all__" or not name.startswith("_"):
            public = import_module("boltzkit._public")
            globals().update({each: vars(public)[each] for each in public.__all__})
            globals().update(__all__=public.__all__)
        if name in globals():
            return globals()[name]
        raise AttributeError(f"module 'boltzkit' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
