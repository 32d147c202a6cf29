"""Tells whether a value that differs from the right one may be that value in another form.

A function's prompt says what it returns. A prompt for a variable or a plot seldom says how to
round it, in which order to put it, or that it may have no other column.
"""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice, takewhile
from typing import Any

import numpy as np

from autograder.grading.containers import Array, as_parts, cells, in_order, numbers_in
from autograder.sandbox.libraries import kind_of

_TABLES = "frame", "series"
_TOTALS = "all", "total", "sum"
_MOST_PARTS = 100  # That are tried one by one.
_MOST_ROUNDED = 0.1  # Of the largest entry. Any more, and a guess could be taken for rounding.


def is_recast(got: Any, expected: Any, any_order: bool = True) -> bool:
    if kind_of(expected) in _TABLES and (kind_of(got) in _TABLES or isinstance(got, dict)):
        forms = chain([got], _other_forms(got, expected))
        return any(_has_columns(each, expected, any_order) for each in forms)
    mine, right = numbers_in(got), numbers_in(expected)
    if mine is not None and right is not None and mine.shape == right.shape:
        is_list = any_order and right.ndim == 1
        if _is_rounded(mine, right) or (is_list and _is_rounded(np.sort(mine), np.sort(right))):
            return True
        if not isinstance(expected, (list, tuple)) or right.size > _MOST_PARTS:
            return False
    one, other = as_parts(got, expected), as_parts(expected, got)
    if isinstance(one, dict) and isinstance(other, dict):
        return all(key in one and is_recast(one[key], other[key], any_order) for key in other)
    if isinstance(one, list) and isinstance(other, list):
        orders = [(one, other), (in_order(one), in_order(other))] if any_order else [(one, other)]
        return len(one) == len(other) and any(
            all(is_recast(*pair, any_order) for pair in zip(*sides, strict=True))
            for sides in orders
        )
    if isinstance(one, list) and len(one) == 1:  # As from `mode()` or `head(1)`.
        return is_recast(one[0], expected)
    if isinstance(one, datetime.date) or isinstance(other, datetime.date):
        return _day(one) == _day(other)
    if isinstance(one, str) and not isinstance(other, (list, dict)):
        number = _number_in(one)
        is_same = one.strip().casefold() == str(other).strip().casefold()
        return is_same or (number is not None and is_recast(number, expected))
    return type(one) is type(other) and bool(one == other)


def _other_forms(got: Any, expected: Any) -> Iterator[Any]:
    """A table may be turned, have a last row of totals, or be long where the other is wide."""
    if isinstance(got, dict):
        return
    if got.ndim == 2 and got.shape[::-1] == expected.shape:
        yield got.T
    if len(got) == len(expected) + 1 and str(got.index[-1]).lower() in _TOTALS:
        yield got.iloc[:-1]
    with suppress(ValueError):  # A pair of labels may come twice.
        if got.ndim < expected.ndim == got.index.nlevels and got.size <= expected.size:
            yield from (got.unstack(fill_value=0), got.unstack())
        elif expected.ndim < got.ndim == expected.index.nlevels:
            yield got.stack().reindex(expected.index)


def _has_columns(got: Any, expected: Any, any_order: bool) -> bool:
    """Each under its own name, or else under any, or as the labels of the rows."""
    if isinstance(got, dict):
        own, labels = got, [list(got), list(got.values())]
    else:
        own, labels = _columns(got), [got.index]
    others = [*labels, *islice(own.values(), _MOST_PARTS)]
    return all(
        any(
            is_recast(as_parts(each, None), cells(right), any_order)
            for each in ([own[name]] if name in own and expected.ndim == 2 else others)
        )
        for name, right in _columns(expected).items()
    )


def _columns(table: Any) -> dict[Any, Any]:
    return {None: table} if table.ndim == 1 else dict(islice(table.items(), 10 * _MOST_PARTS))


def _is_rounded(got: Array, expected: Array) -> bool:
    """To any number of decimals or not at all, and perhaps in per cent."""
    if not {got.dtype.kind, expected.dtype.kind} <= {*"biuf"}:
        return False
    got, expected = got.astype(float), expected.astype(float)
    with np.errstate(all="ignore"):
        return any(_is_rounded_from(got, expected * scale) for scale in (1, 100, 0.01))


def _is_rounded_from(got: Array, expected: Array) -> bool:
    largest = abs(expected).max(where=np.isfinite(expected), initial=0)
    steps = [10.0**-digits for digits in range(13) if 10.0**-digits / 2 <= _MOST_ROUNDED * largest]
    # What is too far off for one step is too far off for any that is smaller.
    near = takewhile(lambda e: np.allclose(got, expected, 1e-6, e / 2, equal_nan=True), [*steps, 0])
    return any(
        not step or np.allclose(got / step, (got / step).round(), 1e-12, equal_nan=True)
        for step in near
    )


def _day(date: object) -> str:
    """Its numbers in order of size, since text may give them in any order."""
    return " ".join(sorted(re.findall(r"[1-9]\d*", str(date)))) or repr(date)


def _number_in(text: str) -> float | None:
    try:
        return float(text.replace(",", "").strip("$% "))
    except ValueError:
        return None
