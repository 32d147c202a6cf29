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
    array = _numbers_in(value)
    if array is not None and array.shape == shape:
        return array
    wanted = f"numbers of shape {shape}" if shape else "a single number"
    found = f"is {brief(value)}" if array is None or not array.ndim else f"has shape {array.shape}"
    raise AssertionError(f"{what} should be {wanted}, but {found}.")


def _numbers_in(value: Any) -> NDArray[np.float64] | None:
    """Looks before it converts: NumPy would pad every string in a list to the longest."""
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, (list, tuple)):
            waiting += part
        elif isinstance(part, (np.ndarray, np.generic)):
            if part.dtype.kind not in "biuf":
                return None
        elif not isinstance(part, (int, float)):
            return None
    try:
        return np.asarray(value, dtype=float)
    except ValueError:  # Ragged.
        return None


def assert_close(
    got: Any, expected: Any, what: str = "The result", rtol: float = 1e-6, atol: float = 0.0
) -> None:
    """Part by part, and entry by entry. NaN is close to nothing."""
    if (numbers := _numbers_in(expected)) is not None:
        _assert_entries(as_array(got, numbers.shape, what), numbers, what, rtol, atol)
        return
    if isinstance(expected, np.ndarray):
        expected = expected.tolist()
    if isinstance(expected, dict):
        is_alike, keys = isinstance(got, dict) and got.keys() == expected.keys(), list(expected)
    elif isinstance(expected, (list, tuple)):
        is_alike = isinstance(got, (list, tuple)) and len(got) == len(expected)
        keys = list(range(len(expected)))
    else:
        is_alike, keys = not isinstance(got, np.ndarray) and got == expected, []
    if not is_alike:
        raise AssertionError(f"{what} is {brief(got)}, but should be {brief(expected)}.")
    for key in keys:
        assert_close(got[key], expected[key], f"{what}, at {key!r},", rtol, atol)


def _assert_entries(got: Any, expected: Any, what: str, rtol: float, atol: float) -> None:
    is_close = (got == expected) | (abs(got - expected) <= atol + rtol * abs(expected))
    is_close &= np.isfinite(expected) | (got == expected)
    if is_close.all():
        return
    if got.size > 8 or got.ndim > 1:
        first = tuple(np.argwhere(~is_close)[0].tolist())
        what, got, expected = f"{what}, at {list(first)},", got[first], expected[first]
    raise AssertionError(f"{what} is {brief(got)}, but should be {brief(expected)}.")
