"""Shares the writing of a large class's pages with a second process."""

import mmap
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from autograder.course.store import Store

# Fewer are done before a fork has paid for itself.
_MIN_TASKS = 100
_NEW, _STARTED, _DONE = range(3)


def run_all(tasks: Sequence[Callable[[], None]], store: Store) -> None:
    """A task may read the store, and must do no harm if it runs twice.

    Whatever the helper leaves undone is run here, so every failure is raised here.
    """
    parent, states = os.getpid(), mmap.mmap(-1, len(tasks) + 1)

    def run_those_up_to(state: int) -> None:
        for number, task in enumerate(tasks):
            # The helper stops if the parent is killed, as the folder's lock has then gone.
            if states[number] <= state and parent in (os.getpid(), os.getppid()):
                states[number] = _STARTED
                task()
                states[number] = _DONE

    helper = None
    try:
        if len(tasks) >= _MIN_TASKS and _has_a_spare_core():
            with store.closed(), suppress(OSError):
                helper = os.fork()
        run_those_up_to(_NEW)
        if helper:
            os.waitid(os.P_PID, helper, os.WEXITED | os.WNOWAIT)
    finally:
        if os.getpid() != parent:
            os._exit(0)
        if helper:
            os.kill(helper, signal.SIGKILL)
            os.waitpid(helper, 0)
    run_those_up_to(_STARTED)


def _has_a_spare_core() -> bool:
    """A fork is safe only where no other thread can hold a lock."""
    if sys.platform != "linux" or not hasattr(os, "fork") or threading.active_count() > 1:
        return False
    return len(os.sched_getaffinity(0)) > 1
