"""Sums up the random numbers that code has drawn, to tell whether two sides drew the same."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from autograder.sandbox import libraries, values
from autograder.sandbox.hooks import seed_generators, swap_generators

_MAX_PARTS = 10_000


def summary(makers: list[Callable[[], Any]]) -> bytes | None:
    """None if nothing was drawn from the global generators since they were seeded.

    Two orders of the same draws leave the generators alike. So the objects are made again, for the
    weights that they start with.
    """
    states = swap_generators()
    seed_generators()
    try:
        if values.pack(states, repr) == values.pack(swap_generators(), repr):
            return None
        weights = sorted({each for make in makers for each in _weights_in(make())})
        return hashlib.sha256(b"".join(values.pack([states, weights], repr))).digest()
    finally:
        swap_generators(states)


def _weights_in(made: Any) -> Iterator[str]:
    """The shape and a few entries of each array in it that is not constant.

    Its name counts only among matrices of one shape, such as those of attention. Made in another
    order, they get each other's numbers.
    """
    arrays = list(_arrays_in(made))
    shapes = Counter(each.shape for _, each in arrays if each.ndim > 1)
    for name, each in arrays:
        some = np.linspace(0, each.size - 1, 4 if each.dtype.kind == "f" else 64, dtype=int)
        entries = [f"{entry:.4g}" for entry in each.flat[some].tolist()]
        yield f"{name * (shapes[each.shape] > 1)} {each.shape} {entries}"


def _arrays_in(made: Any) -> Iterator[tuple[str, Any]]:
    parts = [("", made)]
    for name, part in islice(parts, _MAX_PARTS):
        if libraries.kind_of(part) == "tensor":
            part = libraries.tensor_values(part)
        if isinstance(part, np.ndarray):
            if part.dtype.kind in "biuf" and part.size and (part != part.flat[0]).any():
                yield name, part
        elif len(parts) < _MAX_PARTS:
            inner = getattr(part, "__dict__", part)
            if isinstance(inner, (dict, list, tuple)):
                items = inner.items() if isinstance(inner, dict) else enumerate(inner)
                parts += ((f"{name}.{key}"[-200:], each) for key, each in islice(items, 100))
