"""Keeps the libraries in large pages of memory, which makes each child cheaper.

A kernel that refuses any of this only costs time.
"""

import atexit
import ctypes
import mmap
import sys
from contextlib import suppress
from pathlib import Path

from autograder.sandbox.confinement import kernel

_LARGE_PAGE = 2**21
_MADV_POPULATE_WRITE, _MADV_COLLAPSE = 23, 25
_FAULTS_A_COPY = 70  # These page faults take as long as the copy of one large page.
_FAULTS_ELSEWHERE = 1000  # Every child takes about so many that no copy would spare it.
_CHILDREN_MEASURED = 9

_python = ctypes.pythonapi
_python.PyObject_GetArenaAllocator(_usual := (ctypes.c_void_p * 3)())


def start_holding_objects() -> None:
    """Python maps small pages for its objects. This has it use `malloc`, whose pages are large."""
    if sys.version_info < (3, 13):  # Later ones may hand `free` a block that they had mapped.
        bytearray(_LARGE_PAGE)  # Once this is freed, `malloc` keeps smaller blocks in the heap.
        _python.PyMem_GetAllocator(0, raw := (ctypes.c_void_p * 5)())
        context, malloc, _, _, free = raw
        _python.PyObject_SetArenaAllocator((ctypes.c_void_p * 3)(context, malloc, free))
        atexit.register(stop_holding_objects)  # So would any, as it exits.


def stop_holding_objects() -> None:
    """What a child frees must count towards its limit no longer, so its objects are mapped."""
    _python.PyObject_SetArenaAllocator(_usual)


class Heap:
    """A child that writes all over it, as matplotlib does, is quicker if it first copies it all."""

    def __init__(self) -> None:
        lines = Path("/proc/self/maps").read_text().splitlines()
        spans = (_pages_in(line.split()[0]) for line in lines if line.endswith("[heap]"))
        self._spans = list(filter(None, spans))
        self._votes: list[bool] = []

    def note_child(self, faults: int) -> None:
        """The first few children copy nothing, and so show whether the others should."""
        if len(self._votes) < _CHILDREN_MEASURED:
            pages = sum(map(len, self._spans))
            self._votes.append(faults > _FAULTS_ELSEWHERE + _FAULTS_A_COPY * pages)

    def copy_if_quicker(self) -> None:
        for pages in self._spans if sum(self._votes) > _CHILDREN_MEASURED / 2 else ():
            with suppress(OSError):
                for page in pages:  # One that is still whole would stay shared.
                    kernel.call("madvise", page, mmap.PAGESIZE, _MADV_POPULATE_WRITE)
                kernel.call("madvise", pages[0], len(pages) * _LARGE_PAGE, _MADV_COLLAPSE)


def _pages_in(span: str) -> range:
    start, end = (int(each, 16) for each in span.split("-"))
    return range(start + -start % _LARGE_PAGE, end - _LARGE_PAGE + 1, _LARGE_PAGE)
