"""The LASSO, on scikit-learn's solver. Grading uses the course's copy, so leave this as it is."""

import inspect
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import enet_path

# Without scikit-learn's own checks, which take ten times as long as a fit of this size.
_solve = inspect.unwrap(enet_path)


class Lasso(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Minimises |y - Xw - b|^2 / (2n) + alpha |w|_1. The intercept b is free; X is not scaled.

    After `fit`, `coef_` is w and `intercept_` is b.
    """

    def __init__(
        self, alpha: float = 1.0, max_iter: int = 1000, fit_intercept: bool = True
    ) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.fit_intercept = fit_intercept

    def fit(self, X: ArrayLike, y: ArrayLike) -> "Lasso":
        X, y = np.asarray(X, dtype=float), np.asarray(y, dtype=float)
        if X.ndim != 2 or X.size == 0:
            raise ValueError(f"X must be a table with rows and columns, but has shape {X.shape}")
        n = len(X)
        if y.shape not in ((n,), (n, 1)):
            raise ValueError(f"X has {n} rows, so y needs shape ({n},), but has shape {y.shape}")
        alpha = float(self.alpha)
        if not alpha >= 0:
            raise ValueError(f"alpha must be 0 or more, but is {alpha}")

        y, weights = y.ravel(), np.empty(n)
        weights.fill(1 / n if self.fit_intercept else 0)
        x_mean, y_mean = weights.dot(X), float(weights.dot(y))
        if not math.isfinite(x_mean.dot(x_mean) + y_mean):
            raise ValueError("X and y must hold no NaN or infinity")
        _, path, _ = _solve(
            np.asfortranarray(X - x_mean),
            y - y_mean,
            l1_ratio=1.0,
            alphas=[alpha],
            precompute=False,
            check_input=False,
            max_iter=int(self.max_iter),
        )
        self.coef_: NDArray[np.float64] = path[:, 0]
        self.intercept_ = y_mean - float(x_mean.dot(self.coef_))
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.float64]:
        if not hasattr(self, "coef_"):
            raise ValueError("call fit before predict")
        X = np.asarray(X, dtype=float)
        if X.shape[-1:] != self.coef_.shape:
            raise ValueError(f"X needs {len(self.coef_)} columns, but has shape {X.shape}")
        return np.add(X.dot(self.coef_), self.intercept_)
