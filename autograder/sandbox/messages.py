"""The conversation with a child. Requests are pickled; replies, being untrusted, never are."""

import pickle
from typing import Any

from msgspec import Struct

MAX_TEXT = 2000
Place = tuple[str, int]  # A file of the submission, and a line.


class Load(Struct):
    files: dict[str, bytes]
    module: str
    # Statement by statement, leaving out those that fail and those in `skip`.
    is_careful: bool = False
    skip: frozenset[Place] = frozenset()
    definitions_only: bool = False


class Call(Struct):
    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    # The functions that the reference stands in for, with their parameters.
    replaced: dict[str, tuple[str, ...]]


class Told(Struct):
    """The reference's response to an Ask."""

    value: Any = None
    error: str = ""


def pickled(value: object) -> bytes:
    return pickle.dumps(value, protocol=4)  # With 5, a read-only array would stay read-only.


class Ready(Struct, tag=True):
    problem: str = ""


class Running(Struct, tag=True):
    """Sent before a top-level statement, so that we know which one never ended."""

    place: Place


class Raised(Struct, tag=True):
    error: str
    place: Place | None = None
    printed: str = ""


class OutOfMemory(Struct, tag=True):
    place: Place | None = None


class Loaded(Struct, tag=True):
    problems: list[Raised]
    # The names that the module's problems left undefined, with an index into `problems`.
    lost: dict[str, int]


class Undecodable(Struct, tag=True):
    file: str


class Undefined(Struct, tag=True):
    pass


class Ask(Struct, tag=True):
    function: str
    args: list[Any]
    # Where an argument is one of the call's own that is not plain data: its place there.
    passed_on: dict[int, int]
    # It was also given something that only the student's own version takes.
    is_partial: bool


class Returned(Struct, tag=True):
    value: Any
    facts: dict[str, Any]
    printed: str = ""


Reply = Ready | Running | Raised | OutOfMemory | Loaded | Undecodable | Undefined | Ask | Returned


class Response(Struct, frozen=True):
    """A finished call, with the CPU time that we measured for it."""

    value: Any
    facts: dict[str, Any]
    seconds: float
