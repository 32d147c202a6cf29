"""Assertions for values that come from student code, which may be anything at all."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxother = 2, 8, 60

    def repr_ndarray(self, array: NDArray[Any], level: int) -> str:
        if array.ndim <= 1 and array.size <= self.maxlist:
            return self.repr1(array.tolist(), level)
        return f"an array of shape {array.shape}"

    def repr_float(self, number: float, level: int) -> str:
        return f"{number:.6g}"

    repr_float64 = repr_float


brief = _Brief().repr


def unpack(value: Any, names: str) -> Sequence[Any]:
    """The parts of a returned tuple, such as `unpack(result, "errors, alpha")`."""
    count = names.count(",") + 1
    is_sequence = isinstance(value, (list, tuple)) or getattr(value, "ndim", 0) > 0
    if not is_sequence or len(value) != count:
        raise AssertionError(f"It should return {count} values ({names}), but gave {brief(value)}.")
    return value  # type: ignore[no-any-return]


def as_array(value: Any, shape: tuple[int, ...], what: str = "The result") -> NDArray[np.float64]:
    """The value as real numbers of exactly this shape: nothing is broadcast."""
    try:
        array = np.asarray(value)
    except ValueError:  # Ragged.
        array = np.asarray(None)
    is_numeric = array.dtype.kind in "biuf"
    if is_numeric and array.shape == shape:
        return array.astype(float, copy=False)
    wanted = f"numbers of shape {shape}" if shape else "a single number"
    found = f"has shape {array.shape}" if is_numeric and array.ndim else f"is {brief(value)}"
    raise AssertionError(f"{what} should be {wanted}, but {found}.")


def assert_close(
    got: Any, expected: Any, what: str = "The result", rtol: float = 1e-6, atol: float = 0.0
) -> None:
    """Entry by entry. NaN is close to nothing."""
    expected = np.asarray(expected, dtype=float)
    got = as_array(got, expected.shape, what)
    is_close = (got == expected) | (abs(got - expected) <= atol + rtol * abs(expected))
    is_close &= np.isfinite(expected) | (got == expected)
    if is_close.all():
        return
    if got.size > 8 or got.ndim > 1:
        first = tuple(np.argwhere(~is_close)[0].tolist())
        what, got, expected = f"{what}, at {list(first)},", got[first], expected[first]
    raise AssertionError(f"{what} is {brief(got)}, but should be {brief(expected)}.")
