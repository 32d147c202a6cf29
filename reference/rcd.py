"""Coordinate descent on least squares, at O(n) a step: the reference solution."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def rcd_least_squares(
    X: Array, y: Array, beta: Array, eta: float, coordinates: Sequence[int]
) -> Array:
    beta = np.array(beta, dtype=float)
    residual = X @ beta - y
    for j in coordinates:
        step = 2 * eta * (X[:, j] @ residual)
        beta[j] -= step
        residual -= step * X[:, j]
    return beta
