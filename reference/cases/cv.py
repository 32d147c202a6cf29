"""Cases for the graders of cv.py."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from reference import cv
from reference.cv import Array

Cases = Iterator[tuple[Any, ...]]

# The best alpha beats the next by this share: four times the graders' tolerance.
MARGIN = 0.02
# A function must meet all that its callers do, or its bug would be charged to them: this scale,
# at which rounding shows; one alpha on other data; and other alphas on the same data.
SMALL = 0.05
# Folds that differ by one row show pooling only when they are small.
FEW_ROWS = 60


def regression(rng: Generator, n: int, d: int = 20, scale: float = 1.0) -> tuple[Array, Array]:
    """Sparse and noisy, so that alpha matters; off-centre and unevenly scaled, so that slips do.

    One strong feature keeps the alpha that zeroes every weight above 4 * scale. Cases stay well
    below it, since just there scikit-learn stops before its first step, 0.2% from the optimum.
    """
    spreads, weights = rng.uniform(0.7, 1.4, d), np.zeros(d)
    active = rng.choice(d, 3, replace=False)
    spreads[active[0]] = 1.5
    weights[active] = rng.choice([-1, 1], 3) * [3.0, 2.0, 1.5]
    X = rng.normal(size=(n, d)) * spreads + rng.uniform(-1, 1, d)
    noise = rng.normal(size=n) * 2
    return X, (X @ weights + noise + rng.choice([-1, 1]) * rng.uniform(20, 40)) * scale


def uneven_folds(rng: Generator, n: int, count: int) -> Array:
    sizes = rng.permutation(np.linspace(1, 3, count))
    ends = np.cumsum(sizes) / sizes.sum()
    return rng.permutation(np.searchsorted(ends, np.arange(n) / n)).astype(float)


def get_fold(rng: Generator, hidden: bool) -> Cases:
    public = [(200, 20, 5, 2), (180, 20, 3, 0), (203, 20, 10, 9)]
    secret = [(197, 22, 2, 1), (180, 17, 7, int(rng.integers(1, 6))), (211, 20, 4, 0)]
    for index, (n, d, count, fold) in enumerate(secret if hidden else public):
        X, y = regression(rng, n, d)
        if index == 2:  # Rows cannot be told apart by their values.
            X[:30], y[:60] = X[30:60], np.tile(y[30:60], 2)
        assignments = uneven_folds(rng, n, count)
        # A loop that is off by one must lose a row of each kind, at either end.
        assignments[[0, -1]] = (fold + index % 2) % count
        yield X, y, assignments, fold


def evaluate(rng: Generator, hidden: bool) -> Cases:
    public = [(160, 40, 20, 0.3, 1), (90, 90, 20, 0.001, 1), (180, 23, 20, 4.0, 8)]
    secret = [(185, 9, 21, 0.06, SMALL), (100, 110, 18, 0.004, SMALL), (100, 110, 18, 0.004, 0.08)]
    for train, test, d, alpha, scale in secret if hidden else public:
        X, y = regression(rng, train + test, d, scale)
        yield X[:train], X[train:], y[:train], y[train:], alpha
    if hidden:
        yield X[:train], X[train:], y[:train], y[train:], alpha * 30


def evaluate_alpha_by_cv(rng: Generator, hidden: bool) -> Cases:
    public = [(200, 7, 0.3, 1), (180, 2, 0.08, 1)]
    secret = [(203, 10, 18.0, 30), (191, 3, 0.005, SMALL), (191, 2, 0.005, 0.08)]
    for n, count, alpha, scale in secret if hidden else public:
        X, y = regression(rng, n, scale=scale)
        assignments = uneven_folds(rng, n, count)
        yield X, y, assignments, alpha
    if hidden:
        yield X, y, assignments, alpha * 30


def evaluate_alphas_by_cv(rng: Generator, hidden: bool) -> Cases:
    # Errors zigzag around a best alpha inside the list; a search that skips an end must fail too.
    public = [(200, 2, [0.8, 2.0, 0.2, 1.5, 0.001], 2, 1), (187, 3, [0.25, 0.0001], 0, 1)]
    secret = [
        (204, 4, [900.0, 150.0], 1, 1000),
        (180, 2, [0.06, 0.01, 0.04], 1, SMALL),
        (FEW_ROWS, 8, [2.0, 0.2], 1, 1),
    ]
    for n, k, alphas, best, scale in secret if hidden else public:
        while True:
            X, y = regression(rng, n, 5 if n == FEW_ROWS else 20, scale)
            if wins_clearly(best, X, y, k, alphas):
                yield X, y, k, alphas
                break


def evaluate_final_model(rng: Generator, hidden: bool) -> Cases:
    public = [(200, 2, [0.7, 2.0, 0.2, 1.2, 0.01], 2), (223, 3, [0.25, 1.5], 0)]
    secret = [(246, 2, [2.0, 0.2, 0.00001], 1), (209, 5, [1.2, 0.15], 1)]
    for index, (n, k, alphas, best) in enumerate(secret if hidden else public):
        while True:
            X, y = regression(rng, n)
            X_train, X_test = np.split(X, [cv.TRAINING_ROWS])
            y_train, y_test = np.split(y, [cv.TRAINING_ROWS])
            tested = [cv.evaluate(X_train, X_test, y_train, y_test, alpha) for alpha in alphas]
            # Once in each phase, peeking at the test rows picks another alpha.
            tempts = index > 0 or min(tested) < tested[best] * (1 - MARGIN)
            if tempts and wins_clearly(best, X_train, y_train, k, alphas):
                yield X, y, k, alphas
                break


def wins_clearly(best: int, X: Array, y: Array, k: int, alphas: list[float]) -> bool:
    np.random.seed(cv.RANDOM_STATE)
    assignments = cv.create_k_folds(len(y), k)
    folds = [cv.get_fold(X, y, assignments, fold) for fold in range(k)]
    table = np.array([[cv.evaluate(*fold, alpha) for fold in folds] for alpha in alphas])
    errors = table.mean(axis=1)
    pooled = np.average(table, axis=1, weights=[len(fold[1]) for fold in folds])
    shows_pooling = len(y) != FEW_ROWS or abs(pooled / errors - 1).max() > MARGIN / 2
    return bool(shows_pooling and np.delete(errors, best).min() > errors[best] * (1 + MARGIN))
