"""Lets a child copy the libraries' memory in large pages, where that spares it many page faults.

It only gives the kernel advice. One that refuses any of it costs time, and nothing else.
"""

import ctypes
import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.confinement import kernel

_LARGE_PAGE = 2**21
_MADV_POPULATE_WRITE, _MADV_COLLAPSE = 23, 25
_FAULTS_A_COPY = 60  # These page faults take as long as the copy of one large page.
_FAULTS_ELSEWHERE = 1000  # Every child takes about so many that no copy would spare it.
_CHILDREN_MEASURED = 5

_BLOCK = 2**20  # Python maps so much at a time for its small objects.
_ROOM = 48 * _BLOCK
_SMALL_OBJECT = 512
_pegs: list[bytes] = []


def reserve() -> None:
    """Has Python map its blocks in one row, and not between the libraries that it will load.

    One object in each block keeps Python from handing it back.
    """
    filling = [b""] * (_ROOM // _SMALL_OBJECT)  # A list that grew would be mapped among them.
    length = _SMALL_OBJECT - b"".__sizeof__()
    for at in range(len(filling)):
        filling[at] = bytes(length)
    _pegs.extend({id(each) // _BLOCK: each for each in filling}.values())


def release() -> None:
    """Of what the libraries have left unused, which would add to a child's memory limit."""
    _pegs.clear()


class Heap:
    """A child that writes all over it, as matplotlib does, is quicker if it first copies it all."""

    def __init__(self) -> None:
        self._faults: list[int] = []
        self._to_copy: list[int] = []

    def note_child(self, faults: int) -> None:
        """The first few children copy nothing, and so show whether the others should."""
        if len(self._faults) == _CHILDREN_MEASURED:
            return
        self._faults.append(faults)
        if len(self._faults) == _CHILDREN_MEASURED:
            pages, usual = list(_used_pages()), sorted(self._faults)[_CHILDREN_MEASURED // 2]
            if usual > _FAULTS_ELSEWHERE + _FAULTS_A_COPY * len(pages):
                self._to_copy = list(filter(_enlarge, pages))  # Only so are they quick to copy.

    def copy_if_quicker(self) -> None:
        for page in self._to_copy:
            # A large page stays shared until something is written to it.
            _advise(page, mmap.PAGESIZE, _MADV_POPULATE_WRITE)
            _enlarge(page)


def _used_pages() -> Iterator[int]:
    """Where a large page could hold private memory that is mostly in use."""
    in_use = ctypes.create_string_buffer(_LARGE_PAGE // mmap.PAGESIZE)
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_bytes().splitlines():
            span, rights, _, _, inode, *_ = line.split()
            if rights == b"rw-p" and inode == b"0":
                start, end = (int(each, 16) for each in span.split(b"-"))
                for page in range(start + -start % _LARGE_PAGE, end - _LARGE_PAGE + 1, _LARGE_PAGE):
                    kernel.call("mincore", page, _LARGE_PAGE, in_use)
                    if in_use.raw.count(0) < len(in_use) / 2:
                        yield page


def _enlarge(page: int) -> bool:
    return _advise(page, _LARGE_PAGE, _MADV_COLLAPSE)


def _advise(start: int, size: int, advice: int) -> bool:
    with suppress(OSError):
        kernel.call("madvise", start, size, advice)
        return True
    return False
