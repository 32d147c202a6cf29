"""Replies as bytes: MessagePack followed by the arrays' contents. Only plain data fits."""

import math
import struct
from collections.abc import KeysView, ValuesView
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any

from msgspec import Meta, MsgspecError, Raw, msgpack
from numpy import asarray, dtype, frombuffer, generic, ndarray

from autograder.sandbox.messages import Reply

HEADER = struct.Struct("!II")
# Python objects take up to sixty times their packed size, and arrays just their own.
MAX_PACKED_BYTES = 2**20
MAX_ARRAY_BYTES = 16 * 2**20
_ARRAY, _OPAQUE = 1, 2
_NUMERIC = "biufc"

_TypeName = Annotated[str, Meta(pattern=rf"^[<>|][{_NUMERIC}]\d\d?$")]
_Shape = Annotated[tuple[Annotated[int, Meta(ge=0, le=MAX_ARRAY_BYTES)], ...], Meta(max_length=32)]
_decode_layout = msgpack.Decoder(tuple[_TypeName, _Shape]).decode
_check_lengths = msgpack.Decoder(Raw).decode


class Unsendable(Exception):
    pass


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    type_name: str

    def __repr__(self) -> str:
        return f"an object of type {self.type_name}"


def encode(reply: Reply) -> bytes:
    arrays: list[bytes] = []
    size = 0

    def simplify(value: Any) -> Any:
        nonlocal size
        if isinstance(value, generic) and value.dtype.kind in "biuU":
            return value.item()
        if isinstance(value, Real):
            return float(value)
        if isinstance(value, (range, KeysView, ValuesView)):
            return list(value)
        if not isinstance(value, ndarray):
            return msgpack.Ext(_OPAQUE, type(value).__name__[:100].encode(errors="replace"))
        if size + value.nbytes > MAX_ARRAY_BYTES:
            raise Unsendable(f"an array of shape {value.shape}, which is too large")
        array = asarray(value)
        if array.dtype.kind not in _NUMERIC:
            return array.tolist()
        arrays.append(array.tobytes())
        size += array.nbytes
        return msgpack.Ext(_ARRAY, msgpack.encode((array.dtype.str, array.shape)))

    try:
        packed = msgpack.Encoder(enc_hook=simplify, decimal_format="number").encode(reply)
    except (OverflowError, RecursionError, UnicodeError, TypeError) as error:
        raise Unsendable(f"a value that is not plain data ({error})") from None
    if len(packed) > MAX_PACKED_BYTES:
        raise Unsendable(f"a value of {len(packed):,} bytes, which is too large")
    return b"".join([HEADER.pack(len(packed), size), packed, *arrays])


def frame_size(header: bytes | bytearray) -> int:
    packed, arrays = HEADER.unpack_from(header)
    if packed > MAX_PACKED_BYTES or arrays > MAX_ARRAY_BYTES:
        raise ValueError("the reply is too large")
    return int(HEADER.size + packed + arrays)


class _Decoder:
    """Kept for many replies, since setting msgspec up takes longer than using it."""

    def __init__(self) -> None:
        self._unpack = msgpack.Decoder(Reply, ext_hook=self._restore).decode

    def decode(self, frame: bytes) -> Reply:
        """Raises ValueError unless `frame` is a well-formed reply. Its arrays are read-only."""
        self._frame, self._offset = frame, HEADER.size + HEADER.unpack_from(frame)[0]
        packed = frame[HEADER.size : self._offset]
        try:
            _check_lengths(packed)  # Decoding would reserve whatever length a list claims.
            reply: Reply = self._unpack(packed)
        except (MsgspecError, RecursionError, OverflowError, TypeError, SyntaxError) as error:
            raise ValueError(str(error)) from None
        return reply

    def _restore(self, code: int, data: memoryview) -> Any:
        if code != _ARRAY:
            return Opaque(bytes(data[:100]).decode(errors="replace"))
        name, shape = _decode_layout(data)
        array = frombuffer(self._frame, dtype(name), math.prod(shape), self._offset)
        self._offset += array.nbytes
        return array.reshape(shape)


decode = _Decoder().decode
