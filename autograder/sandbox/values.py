"""Values as bytes, with no pickle, so that reading what a child wrote can run none of its code.

Data crosses: numbers, text, dates, the built-in containers, arrays, and the tables, tensors and
sparse matrices of libraries.py. Any other object stays where it is, and a reference to it crosses.
"""

import array
import datetime
import math
import re
import sys
from collections import deque, namedtuple
from collections.abc import Callable, ItemsView, KeysView, ValuesView
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from itertools import accumulate
from numbers import Real
from typing import Any

import numpy as np
from msgspec import msgpack

from autograder.sandbox import libraries
from autograder.sandbox.protocol import Packed, check_lengths

_ARRAY, _OBJECTS, _SCALAR, _TUPLE, _SET, _DICT = range(6)
_WHOLE, _COMPLEX, _TIME, _SPAN, _SINGLE, _LIBRARY, _KEPT, _NUMBERS, _TEXTS = range(6, 15)
_ATOMS = frozenset([type(None), bool, float, str, bytes])
_LISTS = list, range, deque, array.array, KeysView, ValuesView, ItemsView
_DTYPE = re.compile(r"[<>|]([biufcSU][1-9]\d{0,6}|[Mm]8(\[\w+\])?)")
# From this length on, a list of numbers or of texts travels among the arrays, which have more room.
_BULK = 16
_GAPS = math.nan, None  # What a column of text may hold beside it.
_encode = msgpack.Encoder().encode


class Unsendable(Exception):
    """Its message completes "It returned …"."""


class Tuple(tuple[Any, ...]):
    """A tuple that has crossed. It equals a list too, as graders take either."""

    _fields: tuple[str, ...] = ()

    def __eq__(self, other: object) -> bool:
        return tuple(self) == (tuple(other) if isinstance(other, (list, tuple)) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = tuple.__hash__

    def __getattr__(self, name: str) -> Any:
        if name in self._fields:
            return self[self._fields.index(name)]
        raise AttributeError(name, name=name, obj=self)

    def __reduce__(self) -> tuple[Any, ...]:
        return named_tuple, (self._fields, list(self))


def named_tuple(fields: tuple[str, ...], items: list[Any]) -> tuple[Any, ...]:
    """A tuple that is passed on keeps its fields, though its class stays behind."""
    return tuple.__new__(_with_fields(fields) if fields else tuple, items)


@lru_cache(maxsize=64)
def _with_fields(fields: tuple[str, ...]) -> type[tuple[Any, ...]]:
    members = {"__slots__": (), "__reduce__": Tuple.__reduce__}
    return type("NamedTuple", (namedtuple("NamedTuple", fields, rename=True),), members)


class Single(float):
    """A float that was computed in single precision, and so is rounded sooner."""

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


def pack(
    value: Any,
    keep: Callable[[Any], Any],
    limits: tuple[int, int] = (sys.maxsize, sys.maxsize),
    keeps_scalars: bool = False,
) -> tuple[bytes, bytes]:
    """The two parts of a Packed. `keep` gives plain data by which to know any other object.

    NumPy's scalars become Python's, unless `keeps_scalars`.
    """
    packer = _Packer(keep, *limits, keeps_scalars)
    try:
        tree = _encode(packer.plain(value))
    except (RecursionError, UnicodeError) as error:
        raise Unsendable(f"a value that is not plain data ({error})") from None
    if len(tree) > limits[1]:
        raise Unsendable(f"a value of {len(tree):,} bytes, which is too large")
    return tree, b"".join(packer.arrays)


def unpack(packed: Packed, restore: Callable[[Any], Any]) -> Any:
    """A new copy each time. Raises ValueError unless `pack` could have written it."""
    try:
        return _Unpacker(packed.arrays, restore).decode(packed.tree)
    except Exception as error:  # Each library has errors of its own for parts that do not fit.
        raise ValueError(f"{type(error).__name__}: {error}") from None


class _Packer:
    def __init__(
        self, keep: Callable[[Any], Any], room: int, entries: int, keeps_scalars: bool
    ) -> None:
        self.keep, self.room, self.entries, self.keeps_scalars = keep, room, entries, keeps_scalars
        self.arrays: list[bytes] = []

    def plain(self, value: Any) -> Any:
        """Subclasses cross as their base, so that none of their methods has a say."""
        kind = type(value)
        if kind in _ATOMS:
            return value
        if kind is np.float64:
            return self.tagged(_SCALAR, float(value)) if self.keeps_scalars else float(value)
        if kind is int:
            return value if -(2**63) <= value < 2**63 else self.tagged(_WHOLE, hex(value))
        if issubclass(kind, np.ndarray):
            return self.array(np.asarray(value))
        if issubclass(kind, tuple):
            names = [str(name) for name in getattr(kind, "_fields", ())]
            return self.tagged(_TUPLE, self.each(value), names)
        if issubclass(kind, _LISTS):
            return self.bulk(self.each(value))
        if issubclass(kind, dict):
            return self.mapping(value)
        if issubclass(kind, (set, frozenset)):
            members = sorted(self.each(value), key=_encode)
            if kind is frozenset:  # It may be sorted into another set, and arrays must keep order.
                return self.tagged(_SET, members, True)
            return self.tagged(_SET, self.bulk(members), False)
        if issubclass(kind, np.generic):
            if self.keeps_scalars or issubclass(kind, (np.datetime64, np.timedelta64)):
                return self.tagged(_SCALAR, self.array(np.asarray(value)))
            if kind is np.float32:
                return self.tagged(_SINGLE, float(value))
            if issubclass(kind, (np.integer, np.bool_)):
                return self.plain(value.item())
        if taken := libraries.take_apart(value):
            return self.tagged(_LIBRARY, *self.each(taken))
        return self.single(value, kind)

    def single(self, value: Any, kind: type) -> Any:
        if issubclass(kind, Enum):
            return self.plain(value.value)
        if issubclass(kind, int):
            return self.plain(int.__int__(value))
        if issubclass(kind, str):
            return "".join(str.__iter__(value))
        if issubclass(kind, (bytes, bytearray)):
            return bytes(value)
        if issubclass(kind, (Real, Decimal)):
            return float(value)
        if issubclass(kind, (complex, np.complexfloating)):
            return self.tagged(_COMPLEX, float(value.real), float(value.imag))
        if issubclass(kind, datetime.date):
            base = datetime.datetime if issubclass(kind, datetime.datetime) else datetime.date
            return self.tagged(_TIME, base.isoformat(value))
        if issubclass(kind, datetime.timedelta):
            return self.tagged(_SPAN, float(value.total_seconds()))
        kept = self.keep(value)
        return self.tagged(_KEPT, self.mapping(kept) if type(kept) is dict else kept)

    def each(self, values: Any) -> list[Any]:
        self.entries -= len(values)
        if self.entries < 0:
            raise Unsendable(f"a {type(values).__name__} of {len(values):,}, which is too large")
        if type(values) is list and _ATOMS.issuperset(map(type, values)):
            return values
        return [self.plain(each) for each in values]

    def bulk(self, values: list[Any]) -> Any:
        kinds = set(map(type, values)) if len(values) >= _BULK else set()
        if kinds in ({float}, {int}):
            return self.tagged(_NUMBERS, self.array(np.array(values, f"<{'if'[float in kinds]}8")))
        if str in kinds and all(type(e) is str or e is None or e != e for e in values):
            sizes = [len(e) if type(e) is str else -1 if e is None else -2 for e in values]
            text = "".join([each for each in values if type(each) is str]).encode()
            parts = np.array(sizes, "<i8"), np.frombuffer(text, "u1")
            return self.tagged(_TEXTS, *map(self.array, parts))
        return values

    def mapping(self, value: dict[Any, Any]) -> Any:
        keys = self.bulk(self.each(list(value.keys())))
        values = self.bulk(self.each(list(value.values())))
        if len(value) < _BULK and all(type(key) in (str, int) for key in keys):
            return dict(zip(keys, values, strict=True))
        return self.tagged(_DICT, keys, values)

    def array(self, value: Any) -> msgpack.Ext:
        self.room -= value.nbytes
        if self.room < 0:
            raise Unsendable(f"an array of shape {value.shape}, which is too large")
        if not _DTYPE.fullmatch(value.dtype.str):
            return self.tagged(_OBJECTS, self.plain(value.ravel().tolist()), value.shape)
        self.arrays.append(value.tobytes())
        return self.tagged(_ARRAY, value.dtype.str, value.shape)

    def tagged(self, code: int, *parts: Any) -> msgpack.Ext:
        return msgpack.Ext(code, _encode(parts))


class _Unpacker:
    def __init__(self, arrays: bytes, restore: Callable[[Any], Any]) -> None:
        self.arrays, self.offset, self.restore = arrays, 0, restore
        self.libraries = libraries.Builder()

    def decode(self, tree: bytes | memoryview) -> Any:
        check_lengths(tree)
        return msgpack.decode(tree, ext_hook=self.tagged)

    def tagged(self, code: int, data: memoryview) -> Any:
        parts = self.decode(data)
        first = parts[0]
        if code == _ARRAY:
            return self.array(*parts)
        if code == _TUPLE:
            made = Tuple(_list(first))
            made._fields = tuple(_list(parts[1])[: len(made)])
            return made
        if code == _NUMBERS:
            return _listed(first)
        if code == _TEXTS:
            sizes, text = _listed(first), parts[1].tobytes().decode()
            ends = accumulate(max(size, 0) for size in sizes)
            return [
                _GAPS[size] if size < 0 else text[end - size : end]
                for size, end in zip(sizes, ends, strict=True)
            ]
        if code == _OBJECTS:
            return np.fromiter(_list(first), object, len(first)).reshape(parts[1])
        if code == _SCALAR:
            return np.float64(first) if type(first) is float else first.reshape(())[()]
        if code == _SET:
            return (frozenset if parts[1] else set)(_list(first))
        if code == _DICT:
            return dict(zip(_list(first), _list(parts[1]), strict=True))
        if code == _SINGLE:
            return Single(first)
        if code == _WHOLE:
            return int(first, 16)
        if code == _COMPLEX:
            return complex(*parts)
        if code == _TIME:
            return (datetime.datetime if "T" in first else datetime.date).fromisoformat(first)
        if code == _SPAN:
            return datetime.timedelta(seconds=first)
        if code == _LIBRARY:
            return self.libraries.build(*parts)
        return self.restore(first)

    def array(self, name: str, shape: list[int]) -> Any:
        # An empty array costs nothing, but going through its rows would.
        is_modest = all(type(size) is int and 0 <= size < 2**27 for size in shape[:33])
        if not (_DTYPE.fullmatch(name) and is_modest and len(shape) <= 32):
            raise ValueError("not an array")
        if math.prod(filter(None, shape)) > max(len(self.arrays), 10**5):
            raise ValueError("too large")
        flat = np.frombuffer(self.arrays, np.dtype(name), math.prod(shape), self.offset)
        self.offset += flat.nbytes
        return flat.reshape(shape).copy()


def _list(value: Any) -> list[Any]:
    if type(value) is not list:
        raise ValueError("not a list")
    return value


def _listed(array: Any) -> list[Any]:
    """Smaller entries would take many times their size as a list."""
    if array.ndim != 1 or array.dtype.str not in ("<i8", "<f8"):
        raise ValueError("not a list of numbers")
    return _list(array.tolist())
