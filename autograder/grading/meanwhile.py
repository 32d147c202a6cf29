"""Does one piece of work in a fork, while this process does another."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import TypeVar

from autograder.sandbox.client import can_fork

T = TypeVar("T")

_SECONDS_TO_CLEAR_UP = 2


@contextmanager
def meanwhile(work: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Gives a function that waits for the value. Work that is not waited for is stopped.

    Work that fails in the fork is run again here, so every failure is raised here.
    """
    if not can_fork():
        yield work
        return
    ours, theirs = multiprocessing.Pipe(duplex=False)
    helper = multiprocessing.get_context("fork").Process(target=_send, args=(work, theirs))
    with theirs:
        helper.start()

    def wait() -> T:
        with suppress(EOFError, OSError):
            value: T = ours.recv()
            return value
        return work()

    try:
        yield wait
    finally:
        helper.terminate()
        helper.join(_SECONDS_TO_CLEAR_UP)
        helper.kill()
        helper.join()
        ours.close()


def _send(work: Callable[[], object], pipe: Connection) -> None:
    from autograder.sandbox.confinement import kernel

    try:
        # Stopped by an exception, it removes its temporary files and ends its own processes.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGTERM)
        pipe.send(work())
    finally:
        os._exit(0)
