"""Takes a value out of whatever container it came in, and describes it in a few words."""

import math
import reprlib
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.sandbox.libraries import kind_of, tensor_values
from autograder.sandbox.values import Single

Array = NDArray[Any]

_MAX_DENSE = 2 * 10**7


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxlist, self.maxtuple, self.maxset, self.maxother = 2, 8, 8, 8, 60

    def repr1(self, value: Any, level: int) -> str:
        if kind := kind_of(value):
            if kind == "index":
                return self.repr1(value[: self.maxlist + 1].tolist(), level)
            if kind == "tensor" and value.numel() <= self.maxlist:
                return self.repr1(tensor_values(value), level)
            name = {"frame": "DataFrame", "series": "Series", "sparse": "sparse matrix"}.get(
                kind, kind
            )
            return f"a {name} of shape {tuple(value.shape)}"
        value = float(value) if type(value) is Single else value
        if isinstance(value, np.generic) and value.dtype.kind in "biufcU":
            value = value.item()
        return super().repr1(tuple(value) if isinstance(value, tuple) else value, level)

    def repr_ndarray(self, array: Array, level: int) -> str:
        if array.ndim <= 1 and array.size <= self.maxlist:
            return self.repr1(array.tolist(), level)
        return f"an array of shape {array.shape}"

    def repr_float(self, number: float, level: int) -> str:
        return f"{number:.6g}"

    def repr_int(self, number: int, level: int) -> str:
        digits = int(number.bit_length() * math.log10(2))
        return str(number) if digits < 60 else f"a whole number of about {digits:,} digits"


brief = _Brief().repr


def cells(series: Any) -> list[Any]:
    return series.astype(object).where(series.notna(), np.nan).tolist()  # type: ignore[no-any-return]


def as_parts(value: Any, other: Any) -> Any:
    """A list, a dict or a single value. Beside a dict, a Series is one too."""
    if kind_of(value) == "series":
        return (
            dict(zip(value.index, cells(value), strict=True))
            if isinstance(other, dict)
            else cells(value)
        )
    value = as_plain(value, ())
    if isinstance(value, np.ndarray) and value.size > 10**6 and not isinstance(other, np.ndarray):
        return brief(value)  # As a list, it would take many times the memory.
    if isinstance(value, (np.ndarray, np.generic)):
        if value.dtype.kind in "Mm":  # In nanoseconds, they would turn into numbers.
            value = value.astype(f"{value.dtype.kind}8[us]")
        return value.tolist()
    return list(value) if isinstance(value, (tuple, set, frozenset)) else value


def in_order(members: list[Any]) -> list[Any]:
    try:
        return sorted(members)
    except (TypeError, ValueError, RuntimeError):  # The last two are for arrays and tensors.
        return sorted(members, key=repr)


def as_plain(value: Any, shape: tuple[int, ...]) -> Any:
    """A library's value as an array. A sparse one may be vast, unless it has the shape wanted."""
    match kind_of(value):
        case "tensor":
            return tensor_values(value)
        case "index":
            return _to_numbers(value.to_series()).to_numpy()
        case "frame" | "series":
            numbers = (
                value.apply(_to_numbers) if value.ndim == 2 and value.size else _to_numbers(value)
            )
            return numbers.to_numpy()
        case "sparse" if value.shape == shape or math.prod(value.shape) <= _MAX_DENSE:
            return value.toarray()
        case "sparse":
            return brief(value)
    return value


def _to_numbers(series: Any) -> Any:
    """Types of pandas' own, such as Int64 and category, become NumPy's."""
    if series.ndim == 2 or isinstance(series.dtype, np.dtype):
        return series
    return series.astype(object).where(series.notna(), np.nan).infer_objects()


def numbers_in(value: Any) -> Array | None:
    """Whole numbers stay exact. It looks first, as NumPy would pad every string to the longest."""
    if type(value) is float or (type(value) is np.ndarray and value.dtype.kind in "biufc"):
        return np.asarray(value)
    try:
        plain = _nested_numbers(value)
        array = np.asarray(plain)
    except (ValueError, RecursionError):  # Not numbers, or ragged.
        return None
    if array.dtype.kind in "fO" and not isinstance(plain, np.ndarray):
        # NumPy makes floats of whole numbers that no one type holds.
        exact = np.asarray(plain, dtype=object)
        if exact.size and all(isinstance(each, (int, np.integer)) for each in exact.flat):
            return exact
    if array.dtype.kind == "O":
        with suppress(OverflowError, TypeError):
            return array.astype(float)
        return None
    return array


def _nested_numbers(value: Any) -> Any:
    value = np.float32(value) if type(value) is Single else as_plain(value, ())
    if isinstance(value, np.ndarray) and value.dtype.kind == "O":
        value = value.tolist()
    if isinstance(value, (list, tuple)):
        return [each if type(each) is float else _nested_numbers(each) for each in value]
    is_numpy = isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind in "biufc"
    if is_numpy or isinstance(value, (int, float, complex)):
        return value
    raise ValueError("not a number")
