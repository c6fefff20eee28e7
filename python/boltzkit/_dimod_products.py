"""The methods of dimod's sampler for polynomials and for discrete quadratic models."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import dimod
import numpy as np

from boltzkit._dimod_samples import answer_rows, search_options
from boltzkit._polynomial import Polynomial
from boltzkit._solve import solve
from boltzkit._watch import interruptible


class PolynomialMethods(dimod.PolySampler):
    """dimod derives `sample_hising` and `sample_hubo` from `sample_poly`."""

    sample_cqm: Any
    remove_unknown_kwargs: Any

    @interruptible
    def sample_poly(
        self,
        polynomial: dimod.BinaryPolynomial,
        *,
        num_reads: int | None = None,
        num_sweeps: int | None = None,
        time_limit: float | None = None,
        initial_state: Any = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Returns the best state that was found, as one row.

        Args:
            polynomial: The model, with products of any number of variables.
            num_reads: Return a row for each of this many independent anneals.
            num_sweeps: dimod's name for `sweeps`.
            time_limit: dimod's name for `time`.
            initial_state: As for `sample`.
            options: Any of `boltzkit.solve` for a polynomial. With `top`, those are the rows.
        """
        options = search_options(
            self.remove_unknown_kwargs(**options),
            polynomial,
            reads=num_reads,
            sweeps=num_sweeps,
            time=time_limit,
            start=initial_state,
        )
        model = Polynomial(polynomial)
        solution = solve(model, **options)
        energies, states = answer_rows(solution)
        return dimod.SampleSet.from_samples(
            (states, model.labels),
            polynomial.vartype,
            energies,
            info={"stop": solution.stop, "seed": solution.seed},
            sort_labels=False,
        )

    def sample_dqm(
        self,
        dqm: dimod.DiscreteQuadraticModel,
        time_limit: float | None = None,
        *,
        initial_state: Any = None,
        **options: Any,
    ) -> dimod.SampleSet:
        """Returns the best case of each variable that was found, as one row.

        Args:
            dqm: The model.
            time_limit: dimod's name for `time`.
            initial_state: A case for each variable to begin from, or samples, of which the best is taken.
            options: Any of `sample_cqm`. `clamp` holds variables at given cases.
        """
        starts, linear, quadratic, labels, offset = dqm.to_numpy_vectors(
            return_offset=True
        )
        bounds = pairwise([*starts.tolist(), len(linear)])
        cases = {
            label: range(*ends) for label, ends in zip(labels, bounds, strict=True)
        }
        # Each case is a bit, and one of a variable's cases is taken.
        cqm = dimod.ConstrainedQuadraticModel()
        cqm.set_objective(
            dimod.BQM.from_numpy_vectors(linear, quadratic, offset, "BINARY")
        )
        for own in cases.values():
            cqm.add_constraint_from_iterable([(bit, 1) for bit in own], "==", 1)
        start = options.pop("start", None) if initial_state is None else initial_state
        if start is not None:
            start = start.first.sample if isinstance(start, dimod.SampleSet) else start
            if set(start) != set(cases):
                raise ValueError("`initial_state` must have the variables of the model")
            options["start"] = _as_bits(start, cases)
        if options.get("clamp"):
            options["clamp"] = _as_bits(options["clamp"], cases)
        if "num_sweeps" in options:
            options["sweeps"] = options.pop("num_sweeps")
        found = self.sample_cqm(cqm, time_limit, **options)
        bits = found.record.sample[
            :, list(map(found.variables.index, range(len(linear))))
        ]
        rows = np.zeros((len(bits), len(cases)), np.int64)
        for column, own in enumerate(cases.values()):
            rows[:, column] = bits[:, own.start : own.stop].argmax(axis=1)
        samples = rows, list(cases)
        return dimod.SampleSet.from_samples(
            samples,
            "INTEGER",
            dqm.energies(samples),
            info={name: found.info[name] for name in ("stop", "seed")},
            sort_labels=False,
        )


def _as_bits(chosen: Any, cases: dict[Any, range]) -> dict[int, int]:
    bits: dict[int, int] = {}
    for label, case in chosen.items():
        if label not in cases or case not in range(len(cases[label])):
            raise ValueError(
                f"the model has no variable {label!r} with a case {case!r}"
            )
        bits |= {bit: int(at == case) for at, bit in enumerate(cases[label])}
    return bits
