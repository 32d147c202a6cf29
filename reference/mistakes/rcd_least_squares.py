from functools import partial
from typing import Any

import numpy as np

from reference.rcd import Array, rcd_least_squares


def scaled(X: Array, y: Array, beta: Array, eta: float, coordinates: Any, *, by: float) -> Array:
    return rcd_least_squares(X, y, beta, eta * by, coordinates)


def averaged(X: Array, y: Array, beta: Array, eta: float, coordinates: Any) -> Array:
    return rcd_least_squares(X, y, beta, eta / len(y), coordinates)


def stale(X: Array, y: Array, beta: Array, eta: float, coordinates: Any) -> Any:
    visits = np.bincount(np.array(coordinates, dtype=int), minlength=len(beta))
    return beta - 2 * eta * visits * (X.T @ (X @ beta - y))


def from_one(X: Array, y: Array, beta: Array, eta: float, coordinates: Any) -> Array:
    return rcd_least_squares(X, y, beta, eta, [j - 1 for j in coordinates])


MISTAKES = {
    "The factor 2 of the squared norm's gradient is missing.": [partial(scaled, by=0.5)],
    "The step goes uphill: check the sign of the residual.": [partial(scaled, by=-1.0)],
    "The loss is a sum, not a mean: do not divide by n.": [averaged],
    "The residual is never updated, so every step uses the first gradient.": [stale],
    "The coordinates count from 0, not from 1.": [from_one],
}
