from functools import partial
from typing import Any

import numpy as np

from reference.cv import Array, get_fold


def reordered(X: Array, y: Array, assignments: Array, k: int, *, order: str) -> Any:
    parts = get_fold(X, y, assignments, k)
    return [parts[int(index)] for index in order]


def shifted(X: Array, y: Array, assignments: Array, k: int, *, by: int) -> Any:
    return get_fold(X, y, assignments, k + by)


def blocks(X: Array, y: Array, assignments: Array, k: int, *, spread: bool) -> Any:
    n, count = len(y), int(assignments.max()) + 1
    sizes = [len(block) for block in np.array_split(y, count)]
    in_order = np.repeat(np.arange(count), sizes) if spread else np.arange(n) // (n // count)
    return get_fold(X, y, in_order, k)


def sorted_blocks(X: Array, y: Array, assignments: Array, k: int) -> Any:
    return get_fold(X, y, np.sort(assignments), k)


def leaky(X: Array, y: Array, assignments: Array, k: int) -> Any:
    return X, X[assignments == k], y, y[assignments == k]


def unpaired(X: Array, y: Array, assignments: Array, k: int) -> Any:
    X_train, X_test, y_train, y_test = get_fold(X, y, assignments, k)
    return X_train, X_test, np.sort(y_train), np.sort(y_test)


def destructive(X: Array, y: Array, assignments: Array, k: int) -> Any:
    parts = get_fold(X, y, assignments, k)
    assignments[assignments == k] = -1
    return parts


MISTAKES = {
    "The return order is off: it is X_train, X_test, y_train, y_test.": [
        partial(reordered, order=order) for order in ("0213", "1302", "2301", "0132", "1023")
    ],
    "Train and test are swapped: the rows of fold k are the test rows.": [
        partial(reordered, order="1032")
    ],
    "Folds are counted from 1 here, but both k and assignments count from 0.": [
        partial(shifted, by=1),
        partial(shifted, by=-1),
    ],
    "This cuts a contiguous block of rows. Use assignments to pick the fold.": [
        partial(blocks, spread=True),
        partial(blocks, spread=False),
        sorted_blocks,
    ],
    "The test rows are left in the training set.": [leaky],
    "X and y are unpaired: each row must keep its own y.": [unpaired],
    "The caller's arrays are changed. Work on copies.": [destructive],
}
