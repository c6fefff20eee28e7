"""Between dimod's samples and the starts and answers of a search of binary variables."""

from __future__ import annotations

from typing import Any

import dimod
import numpy as np

from boltzkit._solve import BinaryResult
from boltzkit._types import Bits, Reals


def search_options(
    options: dict[str, Any], model: Any, **renamed: Any
) -> dict[str, Any]:
    """The keywords of `solve`, with those that were given under dimod's names."""
    options = options | {
        name: value for name, value in renamed.items() if value is not None
    }
    if options.get("start") is not None:
        options["start"] = _best_start(options["start"], model)
    return options


def _best_start(given: Any, model: Any) -> Any:
    """The best of dimod's samples. Anything else is left for `solve` to read."""
    if hasattr(given, "_fields") and hasattr(given, "sample"):
        return given.sample
    is_sequence = isinstance(given, list | tuple) and len(given) > 0
    is_labelled_array = is_sequence and len(given) == 2 and np.ndim(given[0]) > 0
    is_mappings = is_sequence and hasattr(given[0], "keys")
    if not (isinstance(given, dimod.SampleSet) or is_labelled_array or is_mappings):
        return given
    states, labels = dimod.as_samples(given)
    if not len(states):
        raise ValueError("`initial_state` has no sample; leave it out")
    if set(labels) != set(model.variables):
        raise ValueError("`initial_state` must have the variables of the model")
    states = np.where(states > 0, 1, min(model.vartype.value))
    best = states[np.argmin(model.energies((states, labels)))]
    return dict(zip(labels, best.tolist(), strict=True))


def answer_rows(solution: BinaryResult) -> tuple[Reals, Bits]:
    for answers in (solution.top, solution.reads):
        if len(answers.objectives):
            return answers
    return np.array([solution.objective]), solution.state[np.newaxis]
