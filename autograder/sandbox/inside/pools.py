"""A child cannot start processes, so the standard process pools give it threads instead."""

import concurrent.futures
import multiprocessing
import threading
from multiprocessing.context import BaseContext
from multiprocessing.pool import ThreadPool
from typing import Any

SIZE = 2


def use_threads() -> None:
    def pool(processes: object = None, *args: Any, **kwargs: Any) -> ThreadPool:
        return ThreadPool(SIZE, *args[:2], **kwargs)

    def executor(*_: object, **__: object) -> concurrent.futures.Executor:
        return concurrent.futures.ThreadPoolExecutor(SIZE)

    threading.stack_size(2**21)  # Stacks count against the memory limit.
    for owner, name, replacement in (
        (multiprocessing, "Pool", pool),
        (BaseContext, "Pool", staticmethod(pool)),
        (BaseContext, "Lock", staticmethod(threading.Lock)),  # Its own is a file in /dev/shm.
        (concurrent.futures, "ProcessPoolExecutor", executor),
    ):
        setattr(owner, name, replacement)
