"""The reference answers for a student's failed function, on arguments that the student chose."""

import hashlib
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from autograder.grading.staff import Staff
from autograder.sandbox.conversation import Conversation
from autograder.sandbox.messages import Ask, Told, pickled

MAX_REMEMBERED_BYTES = 32 * 2**20


class _TooSlow(BaseException):
    pass


class StandIn:
    def __init__(self, staff: Staff, module: str) -> None:
        self._staff, self._module = staff, module
        self._remembered: dict[bytes, bytes] = {}  # Most of a class asks the same things.
        self._size = 0

    def __call__(self, ask: Ask, child: Conversation) -> bytes:
        start = time.process_time()
        child.check_time()
        try:
            key = hashlib.sha256(child.last_frame).digest()
            return self._remembered.get(key) or self._compute(key, ask, child)
        except _TooSlow:
            child.time_out()
        except Exception as error:
            problem = f"{type(error).__name__}: {str(error)[:300]}"
            refusal = f"A correct {ask.function} cannot use these arguments ({problem})"
            return pickled(Told(error=refusal))
        finally:
            child.charge(time.process_time() - start)

    def _compute(self, key: bytes, ask: Ask, child: Conversation) -> bytes:
        with _limits(child, self._staff.assignment.settings.limits.memory_mb // 2):
            value = self._staff.run(self._module, ask.function, tuple(ask.args), {}).value
            told = pickled(Told(value))
        size = len(told) + 200  # With its key and its place in the dict.
        if self._size + size > MAX_REMEMBERED_BYTES:
            self._remembered.clear()
            self._size = 0
        self._size += size
        return self._remembered.setdefault(key, told)


@contextmanager
def _limits(child: Conversation, memory_mb: int) -> Iterator[None]:
    if sys.platform != "linux":  # Only unconfined, and so trusted, code runs elsewhere.
        yield
        return
    import resource

    def interrupt(*_: object) -> NoReturn:
        raise _TooSlow

    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    pages = int(Path("/proc/self/statm").read_bytes().split()[0])
    allowed = pages * resource.getpagesize() + memory_mb * 2**20
    signal.signal(signal.SIGPROF, interrupt)
    resource.setrlimit(resource.RLIMIT_AS, (allowed if soft < 0 else min(allowed, soft), hard))
    try:
        signal.setitimer(signal.ITIMER_PROF, max(child.remaining(), 1e-3))
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
        signal.setitimer(signal.ITIMER_PROF, 0)
