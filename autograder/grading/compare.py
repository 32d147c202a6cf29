"""Assertions for values that come from student code, which may be anything at all."""

import math
import re
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from autograder.errors import GraderError, StudentError, also
from autograder.grading import rounding
from autograder.grading.containers import as_parts, as_plain, brief, cells, in_order, numbers_in
from autograder.grading.handles import Handle, type_name
from autograder.sandbox.libraries import kind_of

Array = NDArray[Any]
# Names an entry by its index, as in "at [2, 0]".
Where = Callable[[tuple[int, ...]], str]

_RTOL, _SINGLE_RTOL = 1e-6, 1e-4
_NEAR = 0.01
_UNCLEAR = "The difference may be only rounding."
_SETS = set, frozenset


def unpack(value: Any, names: str) -> Sequence[Any]:
    """The parts of a returned tuple, such as `unpack(result, "errors, alpha")`."""
    count = names.count(",") + 1
    parts = value if isinstance(value, (list, tuple)) else as_plain(value, (count,))
    is_sequence = isinstance(parts, (list, tuple)) or (isinstance(parts, np.ndarray) and parts.ndim)
    if not is_sequence or len(parts) != count:
        raise AssertionError(f"It should return {count} values ({names}), but gave {brief(value)}.")
    return parts


def as_array(value: Any, shape: tuple[int, ...], what: str = "The result") -> NDArray[np.float64]:
    """The value as real numbers of exactly this shape: nothing is broadcast."""
    array = _shaped(value, tuple(shape), what)
    with suppress(OverflowError):
        if not (array.dtype.kind == "c" and array.imag.any()):
            return array.real.astype(float, copy=False)
    raise AssertionError(
        f"{what} should be real numbers that a float holds, but is {brief(value)}."
    )


def assert_close(
    got: Any,
    expected: Any,
    what: str = "The result",
    rtol: float | None = None,
    atol: float | None = None,
    *,
    any_order: bool = False,
) -> None:
    """Part by part, and entry by entry. `any_order` lets labelled rows and columns be reordered.

    With no tolerance given, whole numbers must be equal, and others agree to 1e-6 of their size
    (1e-4 in single precision). With no `atol`, what is only rounding passes too.
    """
    comparison = _Comparison(rtol, atol, any_order)
    if not comparison.plainly_agree(got, expected):
        try:
            comparison.check(got, expected, what)
        except AssertionError as error:
            vars(error).update(sides=(got, expected))
            raise


@dataclass(frozen=True)
class _Comparison:
    rtol: float | None
    atol: float | None
    any_order: bool

    def plainly_agree(self, got: Any, expected: Any) -> bool:
        """For the commonest values, on which `check` would take ten times as long.

        It notes for `rounding` just what `check` would, since a rerun's notes must line up.
        """
        if type(got) is float and isinstance(expected, float):
            case, rtol = rounding.current(), _RTOL if self.rtol is None else self.rtol
            allowed = rtol * abs(expected) + (self.atol or 0)
            if case.is_eager or not abs(got - expected) <= allowed < math.inf:
                return False
            case.expected.append(np.asarray(expected))
            return True
        if type(got) is int and type(expected) in (int, np.int64):
            return not (self.rtol or self.atol) and got == int(expected)
        return type(got) is type(expected) is str and got == expected

    def check(self, got: Any, expected: Any, what: str) -> None:
        if isinstance(expected, Handle):
            if not (name := type_name(expected)):
                raise GraderError(f"{what} is {expected!r}. Compare what its methods return.")
            if not (type(own := type_name(got)) is str and own == name):
                found = f"the type {brief(own)}" if isinstance(own, str) else brief(got)
                raise AssertionError(f"{what} is {found}, but should be the type {name!r}.")
            return
        kinds = kind_of(got), kind_of(expected)
        if isinstance(got, _SETS) or isinstance(expected, _SETS):
            self.members(got, expected, what)
        elif kinds in (("frame", "frame"), ("series", "series")):
            try:
                self.labelled(got, expected, what)
            except AssertionError as error:
                if not _is_sorted_alike(got, expected):
                    raise
                _doubt_form("It has the right rows, in another order.", str(error))
        elif kinds == ("sparse", "sparse") and got.shape == expected.shape:
            self.sparse(got, expected, what)
        elif _is_missing(expected) and isinstance(got, str):
            _differ(what, got, expected)
        elif isinstance(got, dict) or _has_exact_part(expected, numbers := numbers_in(expected)):
            self.parts(got, expected, what)
        elif numbers is not None:
            where = _label_of(expected) if kinds[1] in ("frame", "series") else _index_of
            try:
                self.entries(self.shaped(got, numbers, what), numbers, what, where)
            except AssertionError as error:  # Its shape and labels are the reference's.
                fault = "has another shape" if is_about_a_shape(error) else "is not right"
                _outlined(error, f"{what} {fault}.")
                raise
        else:
            self.parts(got, expected, what)

    def members(self, got: Any, expected: Any, what: str) -> None:
        mine, right = as_parts(got, expected), as_parts(expected, got)
        if not (isinstance(mine, list) and isinstance(right, list)):
            _differ(what, got, expected)
        if any(isinstance(each, float) for each in right):  # To compare within the tolerance.
            self.check(in_order(mine), in_order(right), what)
        else:
            _assert_same_labels([*map(_label, mine)], [*map(_label, right)], what, "member", True)
        if not isinstance(expected, _SETS):
            _doubt_form("It has the right members, in no order.", f"{what} is a set.")

    def shaped(self, got: Any, expected: Array, what: str) -> Array:
        """Matrix products leave a number in an array, or a vector as a column."""
        try:
            return _shaped(got, expected.shape, what)
        except AssertionError as error:
            if (own := numbers_in(got)) is None:
                raise
            is_close = own.squeeze().shape == expected.squeeze().shape and (
                self.closeness(own.reshape(expected.shape), expected).all()
            )
            if is_close and own.size == 1:
                shapes = f"{what} has shape {own.shape}, and not {expected.shape}."
                _doubt_form("It has the right number in another shape.", shapes)
            is_near = not is_close and self.is_near(own, expected)
            vars(error).update(is_reshaped=is_close, is_near=is_near)
            raise

    def is_near(self, got: Array, expected: Array) -> bool:
        """As the results, counts or histories of two loops that stop a step apart."""
        got, expected = np.atleast_1d(got.squeeze(), expected.squeeze())
        are_real = got.size and expected.size and {got.dtype.kind, expected.dtype.kind} <= {*"fi"}
        is_alike = got.shape[1:] == expected.shape[1:] and abs(len(got) - len(expected)) <= max(
            1, len(expected) // 2
        )
        if self.rtol is not None or not (are_real and is_alike):
            return False
        with np.errstate(all="ignore"):
            off = abs(got[: len(expected)] - expected[: len(got)])
            far = off[~(off < _NEAR * abs(expected).max())]
        return far.size <= 1 and bool((far == 1).all())

    def parts(self, got: Any, expected: Any, what: str) -> None:
        mine, right = as_parts(got, expected), as_parts(expected, got)
        if isinstance(right, dict) and isinstance(mine, dict):
            _assert_same_labels(list(mine), list(right), what, "key", any_order=True)
            keys: Sequence[Any] = list(right)
        elif isinstance(right, list) and isinstance(mine, list):
            if len(mine) != len(right):
                counts = f"of {len(mine)} items and not {len(right)}"
                fault = f"{counts}, is {brief(got)}, but should be {brief(expected)}."
                error = AssertionError(f"{what.rstrip(',')}, {fault}")
                raise _outlined(error, f"{what} has another length.")
            keys = range(len(right))
        elif isinstance(mine, (list, dict)) or isinstance(right, (list, dict)) or mine != right:
            _differ(what, got, expected)
        else:
            return
        for key in keys:
            if not self.plainly_agree(mine[key], right[key]):
                self.check(mine[key], right[key], f"{what.rstrip(',')}, at {brief(key)},")

    def labelled(self, got: Any, expected: Any, what: str) -> None:
        for axis in reversed(range(expected.ndim)):
            if self.any_order and not (axis or expected.index.is_unique):  # Then values pair them.
                got, expected = (_by_content(each) for each in (got, expected))
            if got.axes[axis].identical(expected.axes[axis]):
                continue
            mine, right = (list(map(_label, each.axes[axis])) for each in (got, expected))
            order = _assert_same_labels(mine, right, what, ("row", "column")[axis], self.any_order)
            got = got.take(order, axis=axis)
        pairs = [("", got, expected)]
        if expected.ndim == 2:
            pairs = [
                (f" column {brief(name)},", got.iloc[:, at], expected.iloc[:, at])
                for at, name in enumerate(expected.columns)
            ]
        for column, mine, right in pairs:
            name = f"{what.rstrip(',')},{column}" if column else what
            if (numbers := numbers_in(right)) is not None and (own := numbers_in(mine)) is not None:
                self.entries(own, numbers, name, _label_of(right))
                continue
            if right.dtype.kind in "Mm" and mine.array.equals(right.array):
                continue  # Dates are slow to list.
            for row, one, other in zip(right.index, cells(mine), cells(right), strict=True):
                if not (self.plainly_agree(one, other) or all(map(_is_missing, (one, other)))):
                    self.check(one, other, f"{name.rstrip(',')}, row {brief(row)},")

    def sparse(self, got: Any, expected: Any, what: str) -> None:
        """Only where either has an entry, as the whole may not fit in memory."""
        places = (abs(got) + abs(expected)).nonzero()
        if len(places[0]):
            mine, right = (np.asarray(each.tocsr()[places]).ravel() for each in (got, expected))
            self.entries(mine, right, what, lambda at: _index_of(tuple(p[at[0]] for p in places)))

    def entries(self, got: Array, expected: Array, what: str, where: Where) -> None:
        is_close = self.closeness(got, expected)
        if is_close.all():
            return
        signs = {"is_near": self.is_near(got, expected), "is_flipped": _is_flipped(got, expected)}
        if got.size > 8 or got.ndim > 1 or where is not _index_of:
            first = tuple(np.argwhere(~is_close)[0].tolist())
            what, got, expected = (
                f"{what.rstrip(',')}, {where(first)},",
                got[first],
                expected[first],
            )
        _differ(what, got, expected, **signs)

    def closeness(self, got: Array, expected: Array) -> Array:
        is_single = not {got.dtype.char, expected.dtype.char}.isdisjoint("efF")
        rtol = self.rtol if self.rtol is not None else _SINGLE_RTOL if is_single else _RTOL
        is_whole = expected.dtype.kind in "biuO"
        if is_whole and got.dtype.kind in "biuO" and not (self.rtol or self.atol):
            return np.asarray(got.astype(object) == expected.astype(object), dtype=bool)
        is_vast = expected.dtype.kind in "iu" and (abs(expected) > 2**53).any()
        if is_vast or "O" in (got.dtype.kind, expected.dtype.kind):  # Past what a float holds.
            cap = 0 if is_whole and self.rtol is None else rtol
            near = np.vectorize(
                lambda one, other: _is_near(one, other, cap, self.atol or 0), [bool]
            )
            return np.asarray(near(got.astype(object), expected.astype(object)))
        precise = complex if "c" in (got.dtype.kind, expected.dtype.kind) else float
        got, expected = got.astype(precise, copy=False), expected.astype(precise, copy=False)
        case = rounding.current()
        case.expected.append(expected)
        with np.errstate(all="ignore"):
            size, off = abs(expected), abs(got - expected)
            allowed = rtol * size
            if is_whole and self.rtol is None:
                allowed = np.minimum(allowed, 0.25)
            allowed = allowed + (self.atol or 0)
            is_close = np.asarray((off <= allowed) & (off < np.inf))
            if is_close.all() and not case.is_eager:
                return is_close
            is_close |= (got == expected) | (np.isnan(got) & np.isnan(expected))
            if self.atol is not None:
                return is_close
            if is_single:  # Small entries carry the rounding of the large ones beside them.
                is_close |= off <= min(1e-6 * size.max(where=size < np.inf, initial=0), 0.25)
            least = (size if case.is_eager else off[~is_close]).min(initial=np.inf)
            is_near = self.rtol is None and (off[~is_close] <= case.most_if_unsteady()).all()
            if least <= case.most(is_single) or (is_near and not is_close.all()):
                sure, perhaps = case.allowance(is_single)
                is_close |= off <= sure
                if not is_close.all() and (is_close | (off <= perhaps)).all():
                    raise StudentError("It is very near the reference.", doubt=_UNCLEAR)
        return is_close


def _has_exact_part(value: Any, numbers: Array | None) -> bool:
    """Whether one array of floats would blur a large whole number that lies among them."""
    is_mixed = isinstance(value, (list, tuple)) and numbers is not None and numbers.dtype == float
    return is_mixed and any(
        abs(int(each)) > 10**5
        if isinstance(each, (int, np.integer))
        else _has_exact_part(each, numbers)
        for each in value
    )


def _is_near(one: Any, other: Any, rtol: float, atol: float) -> bool:
    try:
        return abs(Fraction(one) - Fraction(other)) <= Fraction(atol) + Fraction(rtol) * abs(
            Fraction(other)
        )
    except (TypeError, ValueError, OverflowError):  # Complex, NaN or infinite.
        return False


def _doubt_form(reason: str, detail: str) -> NoReturn:
    raise also(StudentError(reason, detail, "That may not matter."), "AssertionError", detail)


def _is_flipped(got: Array, expected: Array) -> bool:
    """Whether whole rows or whole columns have the other sign, as eigenvectors may."""
    if not (got.ndim and {got.dtype.kind, expected.dtype.kind} <= {*"fc"}):
        return False
    with np.errstate(all="ignore"):
        same, opposite = (abs(got - s * expected) <= 1e-4 * abs(expected).max() for s in (1, -1))
    return any((same.all(axis) | opposite.all(axis)).all() for axis in range(got.ndim))


def _differ(what: str, got: Any, expected: Any, **signs: bool) -> NoReturn:
    """`signs` are what may show it to be right after all."""
    mine, right = brief(got), brief(expected)
    if type(got) is type(expected) is str and _as_numpy_1(got) == _as_numpy_1(expected):
        _doubt_form("Its text differs in how NumPy writes a number.", f"{what} is {mine}.")
    if mine == right and all(
        np.isscalar(each) or type(each) is np.ndarray for each in (got, expected)
    ):
        with suppress(ValueError):  # They part only after the digits shown.
            mine, right = (repr(np.asarray(each).tolist())[:200] for each in (got, expected))
    error = AssertionError(f"{what} is {mine}, but should be {right}.")
    vars(error).update(signs)
    raise _outlined(error, f"{what} is not right.")


def _as_numpy_1(text: str) -> str:
    """It wrote 1.5 where NumPy 2 writes np.float64(1.5)."""
    return re.sub(r"np\.\w{1,12}\(([^()]{1,99})\)", r"\1", text)


def _assert_same_labels(
    mine: list[Any], right: list[Any], what: str, noun: str, any_order: bool
) -> list[int]:
    """Where each of the right labels stands among the student's."""
    if mine == right:
        return list(range(len(right)))
    places: dict[Any, list[int]] = {}
    for at, label in reversed(list(enumerate(mine))):
        places.setdefault(label, []).append(at)
    order = []
    counts = f" It has {len(mine):,} {noun}s, and should have {len(right):,}." * (
        len(mine) != len(right)
    )
    for label in right:
        if not places.get(label):
            _mislabelled(what, noun, f"lacks the {noun} {brief(label)}.{counts}")
        order.append(places[label].pop())
    if extra := [label for label, left in places.items() if left]:
        _mislabelled(what, noun, f"should not have the {noun} {brief(extra[-1])}.{counts}")
    if not any_order:
        one, other = next(pair for pair in zip(mine, right, strict=True) if pair[0] != pair[1])
        swap = f"{brief(one)} stands where {brief(other)} should."
        _mislabelled(what, noun, f"has its {noun}s in another order: {swap}")
    return order


def _mislabelled(what: str, noun: str, fault: str) -> NoReturn:
    """Which labels there are may be the very answer."""
    raise _outlined(AssertionError(f"{what} {fault}"), f"{what} does not have the right {noun}s.")


def _outlined(error: AssertionError, outline: str) -> AssertionError:
    """Gives a failure words for a student who may learn nothing of the right value."""
    vars(error).update(outline=outline)
    return error


def _columns(table: Any) -> list[list[Any]]:
    """The labels of the rows come first."""
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    return [list(map(_label, each)) for each in (table.index, *map(cells, columns))]


def _by_content(table: Any) -> Any:
    rows = [repr(row) for row in zip(*_columns(table), strict=True)]
    return table.take(sorted(range(len(rows)), key=rows.__getitem__))


def _is_sorted_alike(got: Any, expected: Any) -> bool:
    """Whether the rows differ only in an order that no sorted column settles, as between ties."""
    if got.shape != expected.shape or (got.ndim == 2 and list(got) != list(expected)):
        return False
    mine, right = _columns(got), _columns(expected)
    if mine[0] == right[0] and len(right) > 2:  # The rows may have been numbered afresh.
        del mine[0], right[0]
    if Counter(zip(*mine, strict=True)) != Counter(zip(*right, strict=True)):
        return False
    moved = (other for one, other in zip(mine, right, strict=True) if one != other)
    return not any(in_order(each) in (each, each[::-1]) for each in moved)


def _label(value: Any) -> Any:
    """Hashable, and the same for what differs only by rounding."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return None if value != value else value if value.is_integer() else float(f"{value:.12g}")
    if isinstance(value, (list, tuple)):
        return tuple(map(_label, value))
    return value if getattr(type(value), "__hash__", None) and not kind_of(value) else brief(value)


def _label_of(table: Any) -> Where:
    nouns = ("row", "column")
    return lambda at: ", ".join(f"{nouns[n]} {brief(table.axes[n][i])}" for n, i in enumerate(at))


def _index_of(at: tuple[int, ...]) -> str:
    return f"at {list(map(int, at))}"


def _shaped(value: Any, shape: tuple[int, ...], what: str) -> Array:
    array = numbers_in(as_plain(value, shape))
    if array is not None and array.shape == shape:
        return array
    wanted = f"numbers of shape {shape}" if shape else "a single number"
    found = f"is {brief(value)}" if array is None or not array.ndim else f"has shape {array.shape}"
    raise AssertionError(f"{what} should be {wanted}, but {found}.")


def is_about_a_shape(failure: BaseException) -> bool:
    """Whether a comparison failed before it came to any entry."""
    *_, (innermost, _) = traceback.walk_tb(failure.__traceback__)
    return innermost.f_code is _shaped.__code__


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)
