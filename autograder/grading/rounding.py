"""How much of a result is only rounding, so that 1.2e-17 can pass for 2.5e-17.

Size alone cannot tell that from a likelihood of 1e-17, for which 0 is wrong. So the reference runs
again with its inputs changed in their last digits. Noise then moves wholly, and a true value hardly
at all.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.sandbox import libraries

Array = NDArray[Any]
Nudge = Callable[[Any], Any]

_NUDGES = 6
_MOST_LABELS = 10
# These are shares of the scale of the case's numbers, for double and for single precision.
_MOST = 1e-9, 1e-4  # No more than this is surely put down to rounding.
_UNSTEADY = 1e-3  # Up to this, staff decide, if the reference's own result moves as much.
_AROUND_ZERO = 1e-12, 1e-5
# A result that no nudge moves, as when the inputs are a few whole numbers, may be noise if it is of
# noise's size.
_NOISE = 1e-20, 1e-14


class Rounding:
    """Serves the comparisons of one run of a grader, which it counts."""

    def __init__(
        self, case: Any = (), rerun: Callable[[Nudge], None] | None = None, is_eager: bool = False
    ) -> None:
        """`rerun` runs the grader on the reference alone, with its inputs nudged.

        `is_eager` has it do so wherever a student might need it, so that it can be recorded.
        """
        self._case, self._rerun, self.is_eager = case, rerun, is_eager
        self.expected: list[Array] = []

    @cached_property
    def scale(self) -> float:
        """Of the data: floats in bulk, else whole numbers in bulk, else lone floats."""
        sizes = [
            (each.size > 1, each.dtype.kind == "f", float(abs(each.astype(float)).max()))
            for each in _arrays_in(self._case)
        ]
        return max(sizes, default=(False, False, 1.0))[2] or 1.0

    def most(self, is_single: bool) -> float:
        return _MOST[is_single] * max(self.scale, self.scale**2)

    def most_if_unsteady(self) -> float:
        """Cancellation or an ill-conditioned system can round far more than the data suggest."""
        size = abs(self.expected[-1])
        return _UNSTEADY * float(size.max(where=size < np.inf, initial=self.scale))

    def allowance(self, is_single: bool) -> tuple[Array, Array]:
        """For each entry of the last value expected: what is rounding, and what may be."""
        expected = self.expected[-1]
        moved = np.zeros(expected.shape)
        for run in self._reruns:
            if len(run) >= len(self.expected):
                again = run[len(self.expected) - 1]
                moved = (
                    np.fmax(moved, abs(again - expected)) if again.shape == moved.shape else moved
                )
        size, scale = abs(expected), min(self.scale, 10 if is_single else 1e5)
        spread = (30 if is_single else 300) * moved
        sure = np.minimum(spread, self.most(is_single))
        sure = np.maximum(sure, (size <= sure) * _AROUND_ZERO[is_single] * scale)
        is_unclear = (moved == 0) & (size > _NOISE[0] * scale) & (size < _NOISE[1] * scale)
        unsteady = np.minimum(spread, self.most_if_unsteady())
        perhaps = np.maximum(is_unclear * _NOISE[1] * scale, unsteady)
        # Outside a grader there is nothing to run again, and nobody to ask.
        return sure if self._rerun else np.maximum(sure, perhaps), perhaps

    @cached_property
    def _reruns(self) -> list[list[Array]]:
        runs = []
        for turn in range(_NUDGES if self._rerun else 0):
            # The nudged inputs may be such as the reference refuses.
            with in_force(Rounding()) as listener, suppress(Exception):
                assert self._rerun
                self._rerun(lambda value, turn=turn: _nudged(value, turn))  # type: ignore[misc]
            runs.append(listener.expected)
        return runs


_current: list[Rounding] = []


def current() -> Rounding:
    return _current[-1] if _current else Rounding()


@contextmanager
def in_force(rounding: Rounding) -> Iterator[Rounding]:
    _current.append(rounding)
    try:
        yield rounding
    finally:
        _current.pop()


def _arrays_in(value: Any) -> Iterator[Array]:
    if isinstance(value, dict):
        value = list(value.values())
    if (
        isinstance(value, (list, tuple))
        and value
        and all(type(each) in (float, int) for each in value)
        and len(value) > 2
    ):
        value = np.array(value)
    if libraries.kind_of(value) in ("frame", "series"):
        value = (value.to_frame() if value.ndim == 1 else value).select_dtypes(float).to_numpy()
    if libraries.kind_of(value) == "tensor":
        value = libraries.tensor_values(value)
    if isinstance(value, (list, tuple)):
        for each in value:
            yield from _arrays_in(each)
    elif (
        isinstance(value, (float, np.ndarray)) and (array := np.asarray(value)).dtype.kind in "fiu"
    ):
        finite = array[np.isfinite(array)]
        yield from [finite] if finite.size else []


def _nudged(value: Any, turn: int) -> Any:
    """Equal numbers stay equal, and whole ones stay whole if they are few enough to be labels."""
    kind = libraries.kind_of(value)
    if isinstance(value, dict):
        return {key: _nudged(each, turn) for key, each in value.items()}
    if (
        isinstance(value, list)
        and len(value) > _MOST_LABELS
        and {*map(type, value)} <= {int, float}
    ):
        with suppress(OverflowError):
            array = np.array(value, dtype=float)
            return value if ((nudged := _nudged(array, turn)) == array).all() else nudged.tolist()
    if isinstance(value, (list, tuple)):
        return (list if isinstance(value, list) else tuple)(_nudged(each, turn) for each in value)
    if kind == "frame":
        return value.apply(_nudged, args=(turn,))
    if kind == "series" and value.dtype == float:
        return value * 0 + _nudged(value.to_numpy(), turn)
    if kind == "tensor" and value.is_floating_point():
        nudged = value.new_tensor(_nudged(libraries.tensor_values(value), turn))
        return nudged.requires_grad_(value.requires_grad)
    if not (isinstance(value, (float, np.ndarray)) and np.asarray(value).dtype.kind in "fiu"):
        return value
    array = np.asarray(value)
    kept = array == array.round()
    # Whole numbers may be indexes, which must not change, so the first turns leave them.
    if turn >= _NUDGES // 2 and len(np.unique(array)) > _MOST_LABELS:
        array, kept = array if array.dtype.kind == "f" else array.astype(float), np.False_
    if array.dtype.kind != "f":
        return value
    steps = (np.frexp(array.astype(float))[0] * 2.0**53 // 3**turn) % 7 - 3
    nudged = np.where(kept, array, array * (1 + steps * 2 * np.finfo(array.dtype).eps))
    return nudged.astype(array.dtype) if isinstance(value, np.ndarray) else float(nudged)
