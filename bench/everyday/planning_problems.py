"""Packing, assigning, covering, locating and rostering, with seeded data."""

from itertools import combinations, permutations
from typing import Literal

import numpy as np

from bench.everyday.problem import (
    Problem,
    Row,
    Score,
    Square,
    count,
    one_hot,
    terms,
)
from bench.model import Indices


def _grid(*shape: int) -> Indices:
    return np.arange(np.prod(shape)).reshape(shape)


def _not_one(chosen: Indices, axis: int) -> int:
    return int((chosen.sum(axis=axis) != 1).sum())


def _distances(rng: np.random.Generator, size: int) -> Indices:
    x, y = 100 * rng.random((2, size, 1))
    distances: Indices = np.rint(np.hypot(x - x.T, y - y.T)).astype(np.int64)
    return distances


def number_partition(size: int) -> Problem:
    """The value is the squared difference of the two sums. Their total is even."""
    numbers = np.random.default_rng(size).integers(1, 100_000, size)
    numbers[0] += numbers.sum() % 2
    return Problem(
        size,
        lambda x: Score(int(numbers @ (2 * x - 1)) ** 2),
        squares=[Square(1, terms(range(size), 2 * numbers), -int(numbers.sum()))],
    )


def knapsack(size: int, pair_density: float = 0) -> Problem:
    """Values follow the weights loosely, and some pairs may be worth more together."""
    rng = np.random.default_rng(size)
    weights = rng.integers(10, 100, size)
    values = weights + rng.integers(-9, 30, size)
    paired = np.triu(rng.random((size, size)) < pair_density, 1)
    bonus = paired * rng.integers(1, 100, (size, size))
    capacity = int(weights.sum()) // 3

    def score(x: Indices) -> Score:
        return Score(int(values @ x + x @ bonus @ x), int(weights @ x > capacity))

    return Problem(
        size,
        score,
        costs=terms(range(size), values),
        products=[(i, j, int(bonus[i, j])) for i, j in np.argwhere(paired).tolist()],
        rows=[Row(terms(range(size), weights), high=capacity)],
        maximize=True,
        penalty=float((values + (bonus + bonus.T).sum(axis=1)).max()),
    )


def jobs_to_agents(jobs: int, agents: int) -> Problem:
    """The generalised assignment problem, of Martello and Toth's type C."""
    rng, grid = np.random.default_rng(jobs), _grid(jobs, agents)
    costs, loads = rng.integers(10, 51, grid.shape), rng.integers(5, 26, grid.shape)
    capacities = (0.8 * loads.sum(axis=0) / agents).astype(int)

    def score(x: Indices) -> Score:
        overloaded = int(((loads * x[grid]).sum(axis=0) > capacities).sum())
        return Score(int((costs * x[grid]).sum()), overloaded + _not_one(x[grid], 1))

    limits = [
        Row(terms(grid[:, agent], loads[:, agent]), high=int(capacities[agent]))
        for agent in range(agents)
    ]
    return Problem(
        grid.size,
        score,
        costs=terms(grid.ravel(), costs.ravel()),
        rows=one_hot(grid) + limits,
        penalty=1.5 * float(costs.max()),
    )


def set_cover(elements: int, sets: int) -> Problem:
    rng = np.random.default_rng(sets)
    costs = rng.integers(1, 21, sets)
    covers = np.array([rng.choice(sets, 12, replace=False) for _ in range(elements)])
    return Problem(
        sets,
        lambda x: Score(int(costs @ x), int((x[covers].sum(axis=1) == 0).sum())),
        costs=terms(range(sets), costs),
        rows=[count(options, low=1) for options in covers],
        penalty=float(costs[covers].min(axis=1).max()) + 1,
    )


def tour(cities: int) -> Problem:
    """A variable for each step and city."""
    distances = _distances(np.random.default_rng(cities), cities)
    grid = _grid(cities, cities)

    def score(x: Indices) -> Score:
        at = x[grid]
        length = int((at @ distances * np.roll(at, 1, axis=0)).sum())
        return Score(length, _not_one(at, 0) + _not_one(at, 1))

    return Problem(
        grid.size,
        score,
        products=[
            (int(grid[step - 1, a]), int(grid[step, b]), int(distances[a, b]))
            for step in range(cities)
            for a, b in permutations(range(cities), 2)
        ],
        rows=one_hot(grid) + one_hot(grid.T),
        penalty=float(distances.max()),
    )


def assignment(size: int) -> Problem:
    """The quadratic assignment problem, with a variable for each item and place."""
    rng, grid = np.random.default_rng(size), _grid(size, size)
    distances = _distances(rng, size)
    flows = np.triu(rng.integers(1, 10, grid.shape) * (rng.random(grid.shape) < 0.4), 1)

    def score(x: Indices) -> Score:
        at = x[grid]
        cost = int((flows * (at @ distances @ at.T)).sum())
        return Score(cost, _not_one(at, 0) + _not_one(at, 1))

    return Problem(
        grid.size,
        score,
        products=[
            (int(grid[i, a]), int(grid[j, b]), int(flows[i, j] * distances[a, b]))
            for i, j in np.argwhere(flows)
            for a, b in permutations(range(size), 2)
        ],
        rows=one_hot(grid) + one_hot(grid.T),
        penalty=float((flows + flows.T).sum(axis=1).max() * distances.max()) / 2,
    )


def facilities(
    sites: int, customers: int, form: Literal["tight", "big-m", "median", "capacity"]
) -> Problem:
    """Each customer has one open site. The p-median opens a fifth of the sites, at no charge."""
    rng, serves = np.random.default_rng(sites), _grid(customers, sites)
    opens = serves.size + np.arange(sites)
    demands = rng.integers(5, 36, customers)
    costs = _distances(rng, sites + customers)[sites:, :sites] * demands[:, None]
    charges = rng.integers(1500, 4500, sites) * (form != "median")
    capacities = (rng.uniform(2, 6, sites) * demands.sum() / sites).astype(int)
    medians = sites // 5

    def score(x: Indices) -> Score:
        served, is_open = x[serves], x[opens]
        broken = _not_one(served, 1) + int((served > is_open).sum())
        if form == "median":
            broken += int(is_open.sum() != medians)
        if form == "capacity":
            broken += int((demands @ served > capacities).sum())
        return Score(int((costs * served).sum() + charges @ is_open), broken)

    rows = one_hot(serves)
    for site, switch in enumerate(opens.tolist()):
        users = serves[:, site].tolist()
        if form == "big-m":
            rows.append(Row(count(users).terms | {switch: -customers}, high=0))
        elif form == "capacity":
            limit = {switch: -float(capacities[site])}
            rows.append(Row(terms(users, demands) | limit, high=0))
        else:
            rows += [Row({user: 1, switch: -1}, high=0) for user in users]
    if form == "median":
        rows.append(count(opens, medians, medians))
    return Problem(
        serves.size + sites,
        score,
        costs=terms(serves.ravel(), costs.ravel()) | terms(opens, charges),
        rows=rows,
        penalty=float(max(costs.max(), charges.max())),
    )


def roster(nurses: int, days: int) -> Problem:
    """Three shifts with exact cover, one a day, no morning after a night, and fair totals."""
    grid = _grid(nurses, days, 3)
    dislikes = np.random.default_rng(nurses).integers(1, 10, grid.shape)
    cover = nurses // 4
    fair = 3 * cover * days // nurses

    def score(x: Indices) -> Score:
        works = x[grid]
        faults = (
            works.sum(axis=0) != cover,
            works.sum(axis=2) > 1,
            works[:, :-1, 2] & works[:, 1:, 0],
            abs(works.sum(axis=(1, 2)) - fair) > 1,
        )
        return Score(int((dislikes * works).sum()), sum(int(f.sum()) for f in faults))

    rests = np.stack([grid[:, :-1, 2].ravel(), grid[:, 1:, 0].ravel()], axis=1)
    return Problem(
        grid.size,
        score,
        costs=terms(grid.ravel(), dislikes.ravel()),
        rows=[
            *(count(shift, cover, cover) for shift in grid.reshape(nurses, -1).T),
            *(count(day, high=1) for day in grid.reshape(-1, 3)),
            *(count(pair, high=1) for pair in rests),
            *(count(own, fair - 1, fair + 1) for own in grid.reshape(nurses, -1)),
        ],
        penalty=float(dislikes.max()) + 1,
    )


def portfolio(assets: int, held: int) -> Problem:
    """Risk less return, for equal stakes in a fixed number of assets."""
    rng = np.random.default_rng(assets)
    loadings = rng.normal(0.03, 0.08, (assets, 8))
    risk = loadings @ loadings.T + np.diag(rng.uniform(0.01, 0.05, assets))
    returns = rng.normal(0.08, 0.04, assets)
    pairs = combinations(range(assets), 2)
    return Problem(
        assets,
        lambda x: Score(float(x @ risk @ x - returns @ x), int(x.sum() != held)),
        costs=terms(range(assets), risk.diagonal() - returns),
        products=[(i, j, 2 * float(risk[i, j])) for i, j in pairs],
        rows=[count(range(assets), held, held)],
        penalty=float(returns.max() + risk.diagonal().max()),
    )
