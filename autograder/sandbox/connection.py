"""Talks to one child, and holds it to its limits from the outside."""

import os
import signal
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn, TypeVar

from autograder.errors import Overrun
from autograder.sandbox import protocol
from autograder.sandbox.processes import Process, SandboxError
from autograder.sandbox.protocol import HEADER, MAX_THREADS, Load, Plan, Ready, Reply, Request, Told

T = TypeVar("T")

TICK = 0.05
# Only a starved process, or one that dodges both the CPU and the sleep limit, waits this many
# times its allowance.
WALL_CLOCK_FACTOR = 30
WROTE_TOO_MUCH = (
    f"It wrote more than {protocol.MAX_WRITTEN_BYTES // protocol.MB} MB "
    f"or {protocol.MAX_WRITTEN_FILES:,} files."
)


class OutOfTime(Exception):
    """The whole run's deadline has passed, which is not the student's fault."""


class Connection:
    def __init__(self, process: Process, plan: Plan, load: Load, deadline: float) -> None:
        """Returns once the child is confined and has the files."""
        self._process, self._plan, self._deadline = process, plan, deadline
        self._max_arrays, self._max_envelope = protocol.max_reply_bytes(plan.limits)
        self._received = bytearray()
        self.scratch = process.scratch
        self.is_over = False
        process.channel.settimeout(TICK)
        self.allow(float("inf"))
        try:
            self.send(load)
            ready = self.receive()
        except Overrun as overrun:
            ready = Ready(f"the sandbox did not start ({overrun.reason})")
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

    def send(self, message: Load | Request | Told) -> None:
        data = memoryview(protocol.as_fields(message))
        while data:
            data = data[self._patiently(self._process.channel.send, data) :]

    def receive(self) -> Reply:
        envelope, arrays = HEADER.unpack(self._take(HEADER.size))
        # A reply's own text and its printed output come on top of its value.
        if envelope > self._max_envelope + 2**16 or arrays > self._max_arrays:
            self.reject()
        try:
            reply: Reply = protocol.unframe(self._take(envelope), self._take(arrays))
        except ValueError:
            self.reject()
        return reply

    def check_time(self) -> None:
        if self.remaining() < 0:
            self.time_out()

    def time_out(self) -> NoReturn:
        self.stop(f"It did not finish within {self._allowed:g} s of CPU time. Is a loop endless?")

    def reject(self) -> NoReturn:
        self.stop("It interfered with the grader's connection.")

    def stop(self, reason: str, doubt: str = "") -> NoReturn:
        self.end()
        raise Overrun(reason, doubt=doubt)

    def end(self) -> None:
        if not self.is_over:
            self.is_over = True
            self._process.end()

    def _take(self, size: int) -> bytes:
        while len(self._received) < size:
            data = self._patiently(self._process.channel.recv, 2**16)
            if not data:
                self._died()
            self._received += data
        taken = bytes(memoryview(self._received)[:size])
        del self._received[:size]
        return taken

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
        # One that waits for the disk, or that somebody has stopped, is not asleep by choice.
        self._asleep += TICK if is_silent and {"R", "D", "T"}.isdisjoint(states) else 0
        late = f"It did not finish within {self._allowed:g} s. Does it sleep, wait or loop?"
        if self._asleep > self._allowed:
            self.stop(late)
        if self._waited > self._allowed * WALL_CLOCK_FACTOR:
            self.stop(late, doubt="The machine may have been too busy to run it.")
        if len(states) > MAX_THREADS:
            self.stop(f"It started more than {MAX_THREADS} threads.")
        if not self._plan.can_mount and self._is_overfull():
            self.stop(WROTE_TOO_MUCH)

    def _died(self) -> NoReturn:
        """Our own kill would hide how it ended, so it first gets the time to end by itself."""
        for _ in range(200):
            if set(self._process.thread_states()) <= {"Z"}:
                break
            time.sleep(TICK / 10)
        else:
            self.reject()
        self.end()
        number = -self._process.exit_code()
        if number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE):
            raise Overrun("It crashed the Python interpreter.")
        if number == 9 and self._plan.confinement != "none":  # Confined code can send no signal.
            raise SandboxError("the child was killed from outside, perhaps for want of memory")
        raise Overrun("It made the Python interpreter exit.")

    def _is_overfull(self) -> bool:
        folders, files = [self.scratch], 0
        size = _deleted_but_open(self._process.pid)
        while folders and size <= self._plan.scratch_bytes:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        files += 1
                        size += entry.stat().st_size
                        if files > self._plan.scratch_files:
                            return True
                        folders += [entry.path] if entry.is_dir() else []
            except (FileNotFoundError, NotADirectoryError):
                continue  # Removed while we looked.
            except OSError:
                return True  # A folder that cannot be measured could hide anything.
        return size > self._plan.scratch_bytes


def _deleted_but_open(pid: int) -> int:
    sizes = {}
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as handles:
        for handle in handles:
            with suppress(OSError):
                status = handle.stat()
                if stat.S_ISREG(status.st_mode) and not status.st_nlink:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())
