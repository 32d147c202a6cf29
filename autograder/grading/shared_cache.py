"""A cache of small values that a process shares with the workers that it forks."""

import hashlib
import mmap
import pickle
import struct
from typing import Generic, TypeVar

T = TypeVar("T")

_SLOTS, _SLOT_BYTES = 2**14, 2**11
_HEADER = struct.Struct("32sH")  # A digest of the key and the value, and the value's length.


class SharedCache(Generic[T]):
    """It needs no lock: a slot that is half written, or is another key's, fails its digest."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _SLOTS * _SLOT_BYTES)

    def get(self, key: object) -> T | None:
        name, start = _place_of(key)
        slot = self._memory[start : start + _SLOT_BYTES]
        digest, length = _HEADER.unpack_from(slot)
        content = slot[_HEADER.size : _HEADER.size + length]
        return pickle.loads(content) if digest == _digest(name + content) else None

    def put(self, key: object, value: T) -> None:
        """A value that does not fit in a slot is not kept."""
        (name, start), content = _place_of(key), pickle.dumps(value)
        if _HEADER.size + len(content) <= _SLOT_BYTES:
            slot = _HEADER.pack(_digest(name + content), len(content)) + content
            self._memory[start : start + len(slot)] = slot


def _place_of(key: object) -> tuple[bytes, int]:
    name = _digest(ascii(key).encode())
    return name, int.from_bytes(name, "big") % _SLOTS * _SLOT_BYTES


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
