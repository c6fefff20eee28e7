"""Constrained models and formulas, beside penalty annealing and exact solvers."""
