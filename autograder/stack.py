"""Gives Python's stack room to grow.

From 3.11 it keeps frames in blocks of 16 KB, and hands a block back to the kernel as soon as it is
empty. Imports and parsers cross the end of a block thousands of times, and pay for each crossing.
"""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def with_room(work: Callable[..., T], *args: object) -> T:
    return work(*args)


# A frame of just over 256 KB gets a block of twice that, and the rest is left for what it calls.
with_room.__code__ = with_room.__code__.replace(co_stacksize=2**15)
