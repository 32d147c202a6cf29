"""Talks to one child, and holds it to its limits from the outside."""

import os
import signal
import time
from collections.abc import Callable
from typing import NoReturn, TypeVar

from autograder.errors import Overrun
from autograder.sandbox import wire
from autograder.sandbox.messages import Call, Load, Ready, Reply, pickled
from autograder.sandbox.plan import MAX_FILE_BYTES, MAX_THREADS
from autograder.sandbox.processes import Process, SandboxError

T = TypeVar("T")

TICK = 0.05
# Only code that dodges both the CPU and the sleep limit waits this many times its allowance.
WALL_CLOCK_FACTOR = 30
MAX_SCRATCH_BYTES = 2 * MAX_FILE_BYTES
MAX_SCRATCH_FILES = 2000


class OutOfTime(Exception):
    """The whole run's deadline has passed, which is not the student's fault."""


class Conversation:
    def __init__(self, process: Process, deadline: float) -> None:
        self._process, self._deadline = process, deadline
        self._received = bytearray()
        self.last_frame = b""
        self.is_over = False
        process.channel.settimeout(TICK)
        self.allow(float("inf"))
        try:
            ready = self.receive()
        except Overrun:
            ready = Ready("the sandbox did not start")
        assert isinstance(ready, Ready)  # No student code has run yet.
        if ready.problem:
            self.end()
            raise SandboxError(ready.problem)

    def allow(self, seconds: float) -> None:
        """Starts a new allowance of CPU time, and as much again of sleep."""
        self._allowed = seconds
        self._cpu_before = self._process.cpu_seconds()
        self._asleep = self._waited = 0.0
        self._last_look = time.monotonic()

    def charge(self, seconds: float) -> None:
        self._cpu_before -= seconds

    def spent(self) -> float:
        return self._process.cpu_seconds() - self._cpu_before

    def remaining(self) -> float:
        return self._allowed - self.spent()

    def send(self, request: Load | Call | bytes) -> None:
        data = memoryview(request if isinstance(request, bytes) else pickled(request))
        while data:
            data = data[self._patiently(self._process.channel.send, data) :]

    def receive(self) -> Reply:
        self._fill(wire.HEADER.size)
        try:
            size = wire.frame_size(self._received)
            self._fill(size)
            self.last_frame = bytes(self._received[:size])
            del self._received[:size]
            return wire.decode(self.last_frame)
        except ValueError:
            self.reject()

    def check_time(self) -> None:
        if self.remaining() < 0:
            self.time_out()

    def time_out(self) -> NoReturn:
        self.stop(f"It did not finish within {self._allowed:g} s of CPU time. Is a loop endless?")

    def reject(self) -> NoReturn:
        self.stop("It interfered with the grader's connection.")

    def stop(self, reason: str) -> NoReturn:
        self.end()
        raise Overrun(reason)

    def end(self) -> None:
        if not self.is_over:
            self.is_over = True
            self._process.end()

    def _fill(self, size: int) -> None:
        while len(self._received) < size:
            data = self._patiently(self._process.channel.recv, 2**16)
            if not data:
                self._died()
            self._received += data

    def _patiently(self, transfer: Callable[..., T], argument: object) -> T:
        while True:
            try:
                done = transfer(argument)
            except TimeoutError:
                self._look(is_silent=True)
            except ConnectionError:
                self._died()
            else:
                if time.monotonic() - self._last_look > TICK:
                    self._look(is_silent=False)
                return done

    def _look(self, is_silent: bool) -> None:
        """Counts ticks rather than the clock, so a busy or suspended machine costs nothing."""
        self._last_look = time.monotonic()
        if self._last_look > self._deadline:
            self.end()
            raise OutOfTime
        self.check_time()
        states = self._process.thread_states()
        self._waited += TICK
        self._asleep += TICK if is_silent and "R" not in states else 0
        if self._asleep > self._allowed or self._waited > self._allowed * WALL_CLOCK_FACTOR:
            self.stop(f"It did not finish within {self._allowed:g} s. Does it sleep, wait or loop?")
        if len(states) > MAX_THREADS:
            self.stop(f"It started more than {MAX_THREADS} threads.")
        if _is_overfull(self._process.scratch):
            self.stop(
                f"It wrote more than {MAX_SCRATCH_BYTES // 2**20} MB or {MAX_SCRATCH_FILES} files."
            )

    def _died(self) -> NoReturn:
        self.end()
        crashes = (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE)
        if -self._process.exit_code() in crashes:
            raise Overrun("It crashed the Python interpreter.")
        raise Overrun("It made the Python interpreter exit.")


def _is_overfull(scratch: str) -> bool:
    folders, files, size = [scratch], 0, 0
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    files += 1
                    size += entry.stat().st_size
                    if files > MAX_SCRATCH_FILES or size > MAX_SCRATCH_BYTES:
                        return True
                    folders += [entry.path] if entry.is_dir() else []
        except (FileNotFoundError, NotADirectoryError):
            continue  # Removed while we looked.
        except OSError:
            return True  # A folder that cannot be measured could hide anything.
    return False
