"""Sums up the random numbers that code has drawn, to tell whether two sides drew the same."""

import hashlib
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
    """The shape and a few entries of each array in it that is not constant, whatever its name."""
    parts = [made]
    for part in islice(parts, _MAX_PARTS):
        if libraries.kind_of(part) == "tensor":
            part = libraries.tensor_values(part)
        if isinstance(part, np.ndarray):
            if part.dtype.kind in "biuf" and part.size and (part != part.flat[0]).any():
                some = np.linspace(0, part.size - 1, 4 if part.dtype.kind == "f" else 64, dtype=int)
                yield f"{part.shape} {[f'{each:.4g}' for each in part.flat[some].tolist()]}"
        elif len(parts) < _MAX_PARTS:
            inner = getattr(part, "__dict__", part)
            if isinstance(inner, (dict, list, tuple)):
                parts += islice(inner.values() if isinstance(inner, dict) else inner, 100)
