from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from reference.cv import Array, evaluate, get_fold


def combining(combine: Callable[[Array, Array], Any]) -> Callable[..., Any]:
    """`combine` is given the folds' errors and their sizes."""

    def wrong(X: Array, y: Array, assignments: Array, alpha: float) -> Any:
        folds, sizes = np.unique(assignments, return_counts=True)
        errors = [evaluate(*get_fold(X, y, assignments, fold), alpha) for fold in folds]
        return combine(np.array(errors), sizes)

    return wrong


def fixed_count(X: Array, y: Array, assignments: Array, alpha: float, *, count: int) -> Any:
    return np.mean([evaluate(*get_fold(X, y, assignments, fold), alpha) for fold in range(count)])


MISTAKES = {
    "A fold is skipped: there are max(assignments) + 1 folds, counted from 0.": [
        combining(lambda errors, _: errors[:-1].mean()),
        combining(lambda errors, _: errors[1:].mean()),
        combining(lambda errors, _: errors[:-1].sum() / len(errors)),
        combining(lambda errors, _: errors[1:].sum() / len(errors)),
    ],
    "This is the sum of the folds' errors, not their mean.": [
        combining(lambda errors, _: errors.sum())
    ],
    "The sum is divided by one less than the number of folds.": [
        combining(lambda errors, _: errors.sum() / (len(errors) - 1))
    ],
    "Only the last fold's error is kept: is there an = where += was meant?": [
        combining(lambda errors, _: errors[-1] / len(errors))
    ],
    "One fold is reused, or only one is used. Each fold is the test set once.": [
        combining(lambda errors, _: errors[0]),
        combining(lambda errors, _: errors[1]),
        combining(lambda errors, _: errors[-1]),
        combining(lambda errors, _: errors[0] / len(errors)),
    ],
    "The number of folds is fixed. Take it from assignments.": [
        *(partial(fixed_count, count=count) for count in (5, 3, 4)),
        combining(lambda errors, _: errors.sum() / 5),
        combining(lambda errors, _: errors.sum() / 10),
    ],
    "The folds are pooled by size. Take the unweighted mean of their errors.": [
        combining(lambda errors, sizes: np.average(errors, weights=sizes))
    ],
}
