"""Prepares the process that runs the student's code, or the reference. It ships to students."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

RANDOM_STATE = 547
MAKES_FOLDS = ("evaluate_alphas_by_cv", "evaluate_final_model")

os.environ["MPLBACKEND"] = "Agg"
vars(np).update(int=int, float=float)  # The 2019 template uses these aliases, which NumPy dropped.
_seed, _permutation = np.random.seed, np.random.permutation
_own_generator = np.random.RandomState()


def warm_up(package: str) -> None:
    if package == "matplotlib":
        pyplot = import_module("matplotlib.pyplot")
        pyplot.plot([0, 1])
        pyplot.savefig(os.devnull, format="png")
        pyplot.close()


def call(
    name: str, function: Callable[..., Any], args: Sequence[Any], namespaces: list[dict[str, Any]]
) -> tuple[Any, dict[str, Any]]:
    """Calls the function on the seed's folds, and notes what its value does not show."""
    draws = 0

    def create_k_folds(n: int, k: int) -> NDArray[np.float64]:
        nonlocal draws
        draws += 1
        return _seeded_folds(n, k).copy()

    before = [(arg, arg.tobytes()) for arg in args if isinstance(arg, np.ndarray)]
    _install(create_k_folds, namespaces)
    value = function(*args)
    changed = any(array.tobytes() != content for array, content in before)
    redraws = name in MAKES_FOLDS and draws > 1 and _uses_several_draws(function, args, namespaces)
    return value, {"changed its arguments": changed, "redraws the folds": redraws}


def _uses_several_draws(
    function: Callable[..., Any], args: Sequence[Any], namespaces: list[dict[str, Any]]
) -> bool:
    """A spare draw is no mistake. With real draws, equal alphas tie only on one partition."""
    X, y, k, alphas = args
    _install(lambda n, k: (np.arange(n) % k)[_permutation(n)].astype(float), namespaces)
    twins = [alphas[0] * (1 + 1e-6 * index) for index in range(len(alphas))]
    value = function(X, y, k, twins)
    try:
        errors = np.asarray(value[0], dtype=float)
        return bool(np.ptp(errors) > 1e-2 * abs(errors).max())
    except (TypeError, ValueError, LookupError):
        return False  # The grader will say what is wrong with the value.


def _install(create_k_folds: Callable[..., Any], namespaces: list[dict[str, Any]]) -> None:
    _seed(RANDOM_STATE)
    for namespace in namespaces:
        namespace["create_k_folds"] = create_k_folds


@lru_cache(maxsize=32)
def _seeded_folds(n: int, k: int) -> NDArray[np.float64]:
    _own_generator.seed(RANDOM_STATE)
    return (np.arange(n) % k)[_own_generator.permutation(n)].astype(float)
