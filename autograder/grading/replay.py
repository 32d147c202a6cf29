"""Spares a grader the replies that it has already judged.

Most right solutions reply alike, to the last bit, and so do most that share a mistake. A grader
that is given the same replies asks the same things and comes to the same end. So what it did is
kept as a chain: the first request, for each reply what came next, and at last the conclusion.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autograder.assignment.folder import Assignment
from autograder.errors import StudentError
from autograder.sandbox.protocol import MB, Request, Returned

Reply = Returned | StudentError

MAX_BYTES = 32 * MB
_BYTES_A_STEP = 300  # Beside its arguments and its value.
_READS_A_CLOCK = re.compile(rb"(?m)^\s*(import .*\b|from )(time|timeit|datetime)\b")


@dataclass
class Transcript:
    """What a student's module replied. Past its size, the rest is asked again when it is needed."""

    steps: list[tuple[Request, Reply]] = field(default_factory=list)
    size: int = 0

    @property
    def is_whole(self) -> bool:
        return self.size <= MAX_BYTES

    def add(self, request: Request, reply: Reply) -> None:
        if self.is_whole:
            self.steps.append((request, reply))
            value = len(reply.tree) + len(reply.arrays) if isinstance(reply, Returned) else 0
            self.size += len(request.arguments) + value + _BYTES_A_STEP

    def cut(self, length: int) -> None:
        if length < len(self.steps):
            kept, self.steps, self.size = self.steps[:length], [], 0
            for step in kept:
                self.add(*step)

    def key_after(self, key: bytes) -> bytes:
        """For a chain that starts where this ends."""
        for _, reply in self.steps:
            key = _after(key, reply)
        return key


class Replays:
    def __init__(self, assignment: Assignment) -> None:
        self._next: dict[bytes, Any] = {}
        # A grader that times the code itself does not go by the replies alone.
        graders = (assignment.package / "graders").rglob("*.py")
        self._room = 0 if any(_READS_A_CLOCK.search(e.read_bytes()) for e in graders) else MAX_BYTES

    def follow(self, key: bytes, send: Callable[[Request], Reply], transcript: Transcript) -> Any:
        """Asks what the grader would. Gives its conclusion, or None at the first new reply."""
        while isinstance(step := self._next.get(key), Request):
            transcript.add(step, reply := send(step))
            key = _after(key, reply)
        return step

    def add(self, key: bytes, transcript: Transcript, conclusion: object) -> None:
        if not transcript.is_whole:
            return
        for request, reply in transcript.steps:
            if key not in self._next:
                self._room -= len(request.arguments) + _BYTES_A_STEP
            if self._room <= 0 or isinstance(reply, StudentError):
                return
            if self._next.setdefault(key, request) != request:  # The grader draws its own data.
                return
            key = _after(key, reply)
        if self._room > 0:
            self._next.setdefault(key, conclusion)
            self._room -= _BYTES_A_STEP


def _after(key: bytes, reply: Reply) -> bytes:
    if isinstance(reply, StudentError):
        return hashlib.sha256(key + ascii((type(reply).__mro__, reply.args)).encode()).digest()
    hashed = hashlib.sha256(b"%b %d %b" % (key, len(reply.tree), reply.tree))
    hashed.update(reply.arrays)
    return hashed.digest()
