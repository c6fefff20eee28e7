"""The keywords of each call, for type checkers and editors.

Generated from the library: python -m boltzkit._help > python/boltzkit/_options.py
"""
# fmt: off

from collections.abc import Iterable
from typing import Literal, TypedDict


class SolveOptions(TypedDict, total=False):
    method: Literal["auto", "anneal", "boltzmann", "hopfield", "gaussian"] | None
    """How to search; by default auto."""
    reads: int | None
    """Return this many independent answers, each from an anneal of its own."""
    top: int | None
    """Return the best K distinct answers."""
    order: Literal["sweep", "random"] | None
    """Order of the updates for the methods anneal, boltzmann and hopfield; by default sweep."""
    steps: int | None
    """List a machine's first N updates of single units, on a network of up to 64."""
    time: float | None
    """Seconds to run, tuning included; the cooling is fitted to them."""
    sweeps: int | None
    """Sweeps over all variables that each replica makes."""
    target: float | None
    """Stop as soon as the objective is this good."""
    stall: int | None
    """Stop after this many sweeps with no better answer."""
    hot: float | None
    """First temperature, in the objective's units; by default found by probing the model."""
    cold: float | None
    """Last temperature; by default found by probing, and followed by a quench to 0."""
    cooling: Literal["geometric", "linear", "hyperbolic"] | None
    """Curve between the two; by default linear, or geometric where they are far apart."""
    temperatures: float | Iterable[float] | None
    """A schedule of your own: these temperatures in turn, each for an equal share of the run."""
    hot_rule: Literal["variance", "range"] | None
    """Find the first temperature from the costs of 100 random states."""
    hot_factor: float | None
    """Multiply the first temperature that a rule or the probe finds by this."""
    reheats: int | None
    """After cooling, warm up to half the first temperature and cool again, this many times; by default 0."""
    restarts: int | None
    """Begin again from a random state this many times, keeping the best; by default 0."""
    alpha: float | None
    """Multiply the temperature by this after each round; by default 0.9, or fitted to `rounds`."""
    decrement: float | None
    """Lower the temperature by this much after each round."""
    equilibrium: Literal["mean", "steady", "fixed"] | None
    """The test that ends a round; by default fixed."""
    dwell: int | None
    """The sweeps that the test looks at; by default 20."""
    tolerance: float | None
    """A change in cost that the test takes as little; by default the temperature."""
    rounds: int | None
    """End after this many rounds."""
    frozen: int | None
    """End once the cost has not changed for this many rounds."""
    case: Literal["mcculloch-pitts", "continuous-hopfield", "near-boltzmann"] | None
    """A special case, which fixes some of the parameters."""
    a0: float | None
    """Width of the output function at the start, in the objective's units; 0 makes it a step."""
    sharpen_time: float | None
    """Share of the run after which a0 has halved; inf holds it."""
    anneal_time: float | None
    """Share of the run after which the temperature has halved; inf holds it."""
    dt: float | None
    """Time step, above 0 and at most 1; by default 1, or 0.1 for the continuous Hopfield network."""
    tau: float | None
    """Time constant with which an activation decays; by default 1, or 0.6 on a dense model with no other options."""
    seed: int | None
    """Seed of the random numbers; by default a fresh one, which is reported."""
    threads: int | None
    """Worker threads; by default one for each core."""


class SampleOptions(TypedDict, total=False):
    temperature: float | None
    """Temperature; by default the network's own, which is 1 unless its file says otherwise."""
    reads: int | None
    """States to draw; by default 1000."""
    method: Literal["auto", "exact", "gibbs", "tempering"] | None
    """How to draw; by default auto."""
    burn_in: int | None
    """Sweeps before the first draw; by default until the chains agree."""
    thin: int | None
    """Sweeps between a chain's draws; by default enough to make them nearly independent."""
    time: float | None
    """The most seconds to take, tuning included."""
    sweeps: int | None
    """The most sweeps that a chain makes, tuning included."""
    seed: int | None
    """Seed of the random numbers; by default a fresh one, which is reported."""
    threads: int | None
    """Worker threads; by default one for each core."""


class AnalyzeOptions(TypedDict, total=False):
    temperature: float | Iterable[float] | None
    """One temperature or several, 0 included; by default the network's own."""
    steps: int | None
    """Steps of the chain to follow, or of a cooling curve; by default up to equilibrium, and at most 200."""
    tolerance: float | None
    """The chain has settled when a step moves no probability by this much; by default 0.0005."""
    only: Literal["log-z", "moments", "lowest", "states", "minima", "firing", "transition", "evolution", "equilibrium", "gap"] | Iterable[Literal["log-z", "moments", "lowest", "states", "minima", "firing", "transition", "evolution", "equilibrium", "gap"]] | None
    """Give these parts alone, however slow; by default, all that are quick at the network's size."""
    threads: int | None
    """Worker threads; by default one for each core."""
    hot: float | None
    """Cool from this temperature; by default from the first of temperature."""
    cold: float | None
    """Cool down to this temperature; by default a hundredth of the first."""
    decrement: float | None
    """Lower the temperature by this much each time."""
    alpha: float | None
    """Multiply the temperature by this each time."""
    cooling: Literal["geometric", "linear", "hyperbolic"] | None
    """Follow this curve over steps temperatures; by default linear, or geometric over a wide range."""
    schedule: float | Iterable[float] | None
    """A schedule of your own: these temperatures in turn."""
    hold: int | None
    """Steps at each temperature; by default 1."""


class MinimizeOptions(TypedDict, total=False):
    maximize: bool | None
    """Find the greatest value, in place of the least."""
    evaluations: int | None
    """Evaluate the function at most this many times, polish included."""
    step: float | None
    """Anneal with moves of exactly this length, up or down, in place of steps that adapt."""
    no_polish: bool | None
    """Leave out the local search that sharpens the answer."""
    time: float | None
    """Seconds to run, tuning included; the cooling is fitted to them."""
    sweeps: int | None
    """Sweeps over all variables that each replica makes."""
    target: float | None
    """Stop as soon as the objective is this good."""
    stall: int | None
    """Stop after this many sweeps with no better answer."""
    hot: float | None
    """First temperature, in the objective's units; by default found by probing the model."""
    cold: float | None
    """Last temperature; by default found by probing, and followed by a quench to 0."""
    cooling: Literal["geometric", "linear", "hyperbolic"] | None
    """Curve between the two; by default linear, or geometric where they are far apart."""
    temperatures: float | Iterable[float] | None
    """A schedule of your own: these temperatures in turn, each for an equal share of the run."""
    hot_rule: Literal["variance", "range"] | None
    """Find the first temperature from the costs of 100 random states."""
    hot_factor: float | None
    """Multiply the first temperature that a rule or the probe finds by this."""
    reheats: int | None
    """After cooling, warm up to half the first temperature and cool again, this many times; by default 0."""
    restarts: int | None
    """Begin again from a random state this many times, keeping the best; by default 0."""
    alpha: float | None
    """Multiply the temperature by this after each round; by default 0.9, or fitted to `rounds`."""
    decrement: float | None
    """Lower the temperature by this much after each round."""
    equilibrium: Literal["mean", "steady", "fixed"] | None
    """The test that ends a round; by default fixed."""
    dwell: int | None
    """The sweeps that the test looks at; by default 20."""
    tolerance: float | None
    """A change in cost that the test takes as little; by default the temperature."""
    rounds: int | None
    """End after this many rounds."""
    frozen: int | None
    """End once the cost has not changed for this many rounds."""
    seed: int | None
    """Seed of the random numbers; by default a fresh one, which is reported."""
    threads: int | None
    """Worker threads; by default one for each core."""


class SearchOptions(TypedDict, total=False):
    reads: int | None
    """Return this many independent answers."""
    time: float | None
    """Seconds to run, tuning included; the cooling is fitted to them."""
    sweeps: int | None
    """Sweeps over all variables that each replica makes."""
    target: float | None
    """Stop as soon as the objective is this good."""
    stall: int | None
    """Stop after this many sweeps with no better answer."""
    hot: float | None
    """First temperature, in the objective's units; by default found by probing the model."""
    cold: float | None
    """Last temperature; by default found by probing, and followed by a quench to 0."""
    cooling: Literal["geometric", "linear", "hyperbolic"] | None
    """Curve between the two; by default linear, or geometric where they are far apart."""
    temperatures: float | Iterable[float] | None
    """A schedule of your own: these temperatures in turn, each for an equal share of the run."""
    hot_rule: Literal["variance", "range"] | None
    """Find the first temperature from the costs of 100 random states."""
    hot_factor: float | None
    """Multiply the first temperature that a rule or the probe finds by this."""
    reheats: int | None
    """After cooling, warm up to half the first temperature and cool again, this many times; by default 0."""
    restarts: int | None
    """Begin again from a random state this many times, keeping the best; by default 0."""
    alpha: float | None
    """Multiply the temperature by this after each round; by default 0.9, or fitted to `rounds`."""
    decrement: float | None
    """Lower the temperature by this much after each round."""
    equilibrium: Literal["mean", "steady", "fixed"] | None
    """The test that ends a round; by default fixed."""
    dwell: int | None
    """The sweeps that the test looks at; by default 20."""
    tolerance: float | None
    """A change in cost that the test takes as little; by default the temperature."""
    rounds: int | None
    """End after this many rounds."""
    frozen: int | None
    """End once the cost has not changed for this many rounds."""
    seed: int | None
    """Seed of the random numbers; by default a fresh one, which is reported."""
    threads: int | None
    """Worker threads; by default one for each core."""
