"""Whether a step of rcd.py costs O(n), by its CPU time against two references on this machine."""

import math
import pickle
import time
from collections.abc import Callable
from typing import Any

from autograder import Verdict
from reference.rcd import Array, rcd_least_squares

Problem = tuple[Any, ...]

NAIVE_SAMPLE = 100  # Steps; they all cost the same.
# Cache misses alone slow right code on a wide problem, but by less than this.
GROWTH_OF_A_SLOW_STEP = 8


def naive(X: Array, y: Array, beta: Array, eta: float, coordinates: list[int]) -> Array:
    """The cheapest way to get it wrong: one product with X a step."""
    for j in coordinates:
        beta[j] -= 2 * eta * (X[:, j] @ (X @ beta - y))
    return beta


def judge(student_seconds: Callable[[Problem], float], narrow: Problem, *wide: Problem) -> Verdict:
    """Noise only ever adds time, so one quick run settles it, and a slow one is repeated."""
    on_narrow = student_seconds(narrow)
    best = fast = slow = math.inf
    for X, y, beta, eta, coordinates in wide:
        best = min(best, student_seconds((X, y, beta, eta, coordinates)))
        start = time.process_time()
        # The student's time includes receiving the arguments.
        rcd_least_squares(*pickle.loads(pickle.dumps((X, y, beta, eta, coordinates))))
        middle = time.process_time()
        naive(X, y, beta.copy(), eta, coordinates[:NAIVE_SAMPLE])
        fast = min(fast, middle - start)
        slow = min(slow, (time.process_time() - middle) * len(coordinates) / NAIVE_SAMPLE)
        # Loops in Python are slow at any width. Only the clock tells them from a padded naive step.
        is_flat = best <= min(on_narrow * 3, slow * 0.75)
        if is_flat or best <= min(math.sqrt(fast * slow), slow / 4):
            return Verdict.right()
        if best >= slow * 0.75 and best >= on_narrow * GROWTH_OF_A_SLOW_STEP * 2:
            break
    steps = best - student_seconds((*wide[0][:-1], []))  # Less the set-up, which may be O(nd).
    if steps >= slow / 2 and steps >= on_narrow * GROWTH_OF_A_SLOW_STEP:
        return Verdict.wrong("A step's cost grows with d. Keep the residual, and update it.")
    return Verdict.undecided("Its speed lies between the fast and the naive solution's.")
