"""K-fold cross-validation of the LASSO: the reference solution."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from lasso import Lasso
from numpy.typing import NDArray

Array = NDArray[Any]

RANDOM_STATE = 547
TRAINING_ROWS = 180

np.random.seed(RANDOM_STATE)


def create_k_folds(n: int, k: int) -> Array:
    return (np.arange(n) % k)[np.random.permutation(n)].astype(float)


def get_fold(X: Array, y: Array, assignments: Array, k: int) -> tuple[Array, Array, Array, Array]:
    # As a stand-in, it is handed whatever a student's own version would have taken.
    X, y, is_test = np.asarray(X), np.asarray(y), np.asarray(assignments) == k
    return X[~is_test], X[is_test], y[~is_test], y[is_test]


def evaluate(X_train: Array, X_test: Array, y_train: Array, y_test: Array, alpha: float) -> float:
    predictions = Lasso(alpha=alpha).fit(X_train, y_train).predict(X_test)
    return cast(float, np.mean((predictions - np.ravel(y_test)) ** 2))


def evaluate_alpha_by_cv(X: Array, y: Array, assignments: Array, alpha: float) -> float:
    folds = range(int(np.max(assignments)) + 1)
    return sum(evaluate(*get_fold(X, y, assignments, fold), alpha) for fold in folds) / len(folds)


def evaluate_alphas_by_cv(
    X: Array, y: Array, k: int, alphas: Sequence[float]
) -> tuple[Array, float]:
    assignments = create_k_folds(len(X), k)
    errors = np.array([evaluate_alpha_by_cv(X, y, assignments, alpha) for alpha in alphas])
    return errors, alphas[int(np.argmin(errors))]


def evaluate_final_model(
    X: Array, y: Array, k: int, alphas: Sequence[float]
) -> tuple[Array, float, float]:
    X_train, X_test = X[:TRAINING_ROWS], X[TRAINING_ROWS:]
    y_train, y_test = y[:TRAINING_ROWS], y[TRAINING_ROWS:]
    errors, alpha = evaluate_alphas_by_cv(X_train, y_train, k, alphas)
    return errors, alpha, evaluate(X_train, X_test, y_train, y_test, alpha)
