"""Cases for the graders of rcd.py."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from reference.rcd import Array

Problem = tuple[Array, Array, Array, float, list[int]]


def problem(rng: Generator, X: Array, steps: int) -> Problem:
    n, d = X.shape
    eta = float(rng.uniform(0.1, 0.3) / (X**2).sum(axis=0).max())
    y, beta = np.split(rng.normal(size=n + d), [n])
    return X, y * 3, beta, eta, rng.integers(d, size=steps).tolist()


def iterates(rng: Generator, hidden: bool) -> Iterator[Problem]:
    public = [(30, 5, 12), (12, 12, 1), (8, 20, 60)]
    secret = [(45, 7, 25), (9, 14, 0), (20, 1, 3), (15, 15, 200)]
    for n, d, steps in secret if hidden else public:
        yield problem(rng, rng.normal(size=(n, d)) + 0.5, steps)


def step_cost(rng: Generator, hidden: bool) -> Iterator[tuple[Any, ...]]:
    """One narrow problem and three wide ones, for which a d by d table does not fit in memory."""
    if hidden:  # Self-check has no reference to time against.
        narrow, wide = (rng.integers(-3, 4, size=(150, d)).astype(float) for d in (4, 6000))
        yield tuple(problem(rng, X, 4000) for X in (narrow, wide, wide, wide))
