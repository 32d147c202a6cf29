"""Least-squares problems with two rows and many columns, on which a step's cost shows."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from reference.rcd import Array, rcd_least_squares

ROWS = 2
MAX_ENTRIES = 2**21  # Of X, which leaves room in memory for several copies.
MAX_VISITED = 2048  # Columns: few enough to stay in the cache, however wide the problem is.


@dataclass(frozen=True)
class Problem:
    X: Array
    y: Array
    beta: Array
    eta: float
    coordinates: list[int]

    @property
    def args(self) -> tuple[Any, ...]:
        return self.X, self.y, self.beta, self.eta, self.coordinates

    def errors(self, got: Array) -> Array:
        """Each entry's error, as a share of the furthest that any entry should move."""
        solution, furthest = self._solution
        errors: Array = got - solution  # In place from here on, as there may be millions.
        np.divide(np.abs(errors, out=errors), furthest, out=errors)
        return errors

    @cached_property
    def _solution(self) -> tuple[Array, float]:
        solution = rcd_least_squares(*self.args)
        return solution, float(abs(solution - self.beta).max())


def timed(seed: int, d: int, steps: int) -> Problem:
    """The steps are so short that the last matters as much as the first: none can be skipped."""
    rng = np.random.default_rng([seed, d, steps])
    n = min(ROWS, MAX_ENTRIES // d)
    X, beta = rng.uniform(0.5, 1.5, (n, d)), rng.uniform(-1, 1, d) / d
    visited = rng.choice(d, min(steps, MAX_VISITED), replace=False)
    return Problem(X, rng.uniform(3, 6, n), beta, 0.2 / steps, rng.choice(visited, steps).tolist())


@lru_cache(maxsize=2)
def ill_conditioned(d: int, steps: int) -> Problem:
    """X @ beta is exact at the start, but its rounding hides all that the steps change.

    Huge weights at the two ends of beta cancel, and swamp whatever is summed between them. So a
    residual that is updated stays right, and one that is worked out again from beta does not.
    Each step has a column of its own, which keeps a record of it.
    """
    ends = 64  # More than the running sums of any vector unit.
    beta = np.zeros(d)
    beta[:ends], beta[-ends:] = 2.0**46, -(2.0**46)
    return Problem(
        np.ones((ROWS, d)), np.ones(ROWS), beta, 0.05 / steps, [*range(ends, ends + steps)]
    )
