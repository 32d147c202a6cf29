"""What the sandbox's processes tell one another.

Requests to a child are pickled. Its replies, being untrusted, never are.
"""

import io
import pickle
import re
import struct
import sys
from typing import Any, Literal

from msgspec import MsgspecError, Raw, Struct, msgpack
from msgspec.structs import astuple, replace

from autograder.assignment.settings import Limits

MB = 2**20
MAX_TEXT = 2000
MAX_SHOWN = 10_000  # Characters of one cell's output.
MAX_MESSAGE = 2**16  # Bytes, between a worker and its supervisor.
MAX_THREADS = 64
MAX_WRITTEN_BYTES = 64 * MB
MAX_WRITTEN_FILES = 2000
_DRAWING = "matplotlib", "pylab", "seaborn"

# How a notebook's cell starts, once the notebook is a module.
RAN = ", which ran"
CELL = re.compile(rf"^# %% (.+, cell \d+)(?:{RAN})?$", re.MULTILINE)

Place = tuple[str, int]  # A file of the submission, and a line.

# landlock: the kernel lets the child open only its libraries and its scratch folder.
# chroot:   root gives the child a user of its own, and a file system that holds only those.
# modes:    the same user, in a container that holds nothing else but what file modes close.
# shared:   in a throwaway job, the child shares a user whose files are deleted or read-only.
Confinement = Literal["landlock", "chroot", "modes", "shared", "none"]


class Plan(Struct, frozen=True):
    """What the server is told at its start."""

    confinement: Confinement
    # Whether each scratch folder is a file system of its own, which no other child can fill.
    can_mount: bool
    secrets: tuple[str, ...]
    packages: tuple[str, ...]
    # The modules of those packages that the template imports, and so nearly everyone will.
    imports: tuple[str, ...]
    provided: dict[str, str]  # Source by module name.
    provided_sizes: tuple[int, ...]  # Of the other provided files.
    prepare: str  # Source, or nothing.
    limits: Limits
    salvage: bool
    # Whether there may be enough children to repay heap.py.
    is_for_class: bool = False

    @property
    def may_copy_heap(self) -> bool:
        """Children that draw nothing write to too few of its pages."""
        return self.is_for_class and any(name.startswith(_DRAWING) for name in self.imports)

    # Beside what code writes, the scratch folder holds the submission and the provided files.
    @property
    def scratch_bytes(self) -> int:
        return MAX_WRITTEN_BYTES + 48 * MB + sum(self.provided_sizes)

    @property
    def scratch_files(self) -> int:
        return MAX_WRITTEN_FILES + 1000 + 2 * len(self.provided_sizes)


class Offer(Struct, frozen=True):
    """A supervisor's word that a child is waiting; the child's socket comes with it."""

    pid: int = 0
    last_exit_code: int = 0
    scratch: str = ""
    # The packages that it has loaded, each with the parts that it has not.
    loaded: dict[str, tuple[str, ...]] = {}
    problem: str = ""


class StandIn(Struct, frozen=True):
    """A function, method or variable of the student's that the reference takes the place of."""

    module: str
    name: str
    # Each with its name, its `inspect.Parameter` kind, and whether it may be left out.
    parameters: tuple[tuple[str, int, bool], ...] = ()
    # For a variable: its value, pickled.
    value: bytes = b""
    # The student's own version passed a limit, so it must not run again.
    overran: bool = False


class Load(Struct):
    files: dict[str, bytes]
    module: str
    left_out: tuple[str, ...] = ()
    # Statement by statement, leaving out those that fail and those in `skip`.
    is_careful: bool = False
    skip: frozenset[Place] = frozenset()
    definitions_only: bool = False
    stand_ins: tuple[StandIn, ...] = ()
    # The headings of the cells whose output is wanted, and whether with their last line's value.
    watched: dict[str, bool] = {}
    # If not 0, the libraries behave as they did in this year. See other_years.py.
    year: int = 0


class Request(Struct, frozen=True):
    """One thing that a grader does to a module, or to an object that came from it."""

    # Such as "call", "get", "figures" or "len". `Workspace.act` has them all.
    action: str
    # The object, where 0 is the module, and the attributes that lead on from it.
    number: int = 0
    path: tuple[str, ...] = ()
    arguments: bytes = b""  # Pickled, with the keyword arguments.
    # The objects of earlier cases are then freed, and the random generators seeded.
    opens_case: bool = False
    stand_ins: tuple[StandIn, ...] = ()


class Ref:
    """Stands in pickled arguments for an object that stayed in the child."""


class Told(Struct):
    """The reference's answer to an Ask."""

    # Pickled: its value, the attributes and arguments that it changed, and the generators' states.
    value: bytes = b""
    # It draws random numbers, so it must be asked again, with the states of the child's generators.
    needs_generators: bool = False
    has_drawn: bool = False  # A figure, which stays in the trusted process.
    # What it raised instead, and the nearest built-in class.
    error: str = ""
    kind: str = "ValueError"


def as_fields(message: Load | Request | Told) -> bytes:
    """The child knows which kind is next, and to name its class takes an import on each side."""
    return pickle.dumps(astuple(message), protocol=4)


def pickled(value: object) -> bytes:
    """With protocol 5, a read-only array would stay read-only."""
    if "torch" not in sys.modules:
        return pickle.dumps(value, protocol=4)
    from autograder.sandbox.libraries import TensorPickler  # It loads NumPy.

    TensorPickler(file := io.BytesIO(), protocol=4).dump(value)
    return file.getvalue()


class Ready(Struct, tag=True):
    """Sent before any student code has run, so it alone can be trusted."""

    problem: str = ""


class Running(Struct, tag=True):
    """Sent before a top-level statement, so that we know which one never ended."""

    place: Place


class Shown(Struct, tag=True):
    """What a watched cell printed and showed. None if it lacked something that it needs."""

    heading: str
    text: str | None


class Raised(Struct, tag=True):
    error: str
    place: Place | None = None
    # The nearest built-in class, and the exception's own words.
    kind: str = "Exception"
    message: str = ""
    is_disk_full: bool = False
    printed: str = ""
    # False for a problem at import that only follows from another, or from a stub.
    is_news: bool = True
    # Why a failure may not be the student's.
    doubt: str = ""


class OutOfMemory(Struct, tag=True):
    place: Place | None = None


class Loaded(Struct, tag=True):
    problems: list[Raised]
    # The names that the module's problems left undefined, with an index into `problems`.
    lost: dict[str, int]


class Undecodable(Struct, tag=True):
    file: str


class Missing(Struct, tag=True):
    name: str
    doubt: str = ""


class Packed(Struct):
    """A value as values.py writes it: MessagePack, and the contents of its arrays."""

    tree: bytes
    arrays: bytes


class Ask(Packed, tag=True):
    """Holds the arguments for a stand-in and, for a method, the object's classes and attributes."""

    index: int  # Among the request's stand-ins.


class Returned(Packed, tag=True):
    """Holds the value, and the facts that the assignment's hook saw."""

    seconds: float = 0.0
    printed: str = ""
    doubt: str = ""


Reply = (
    Ready | Running | Shown | Raised | OutOfMemory | Loaded | Undecodable | Missing | Ask | Returned
)

HEADER = struct.Struct("!II")
_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(Reply).decode
# Decoding would reserve whatever length a list claims, so this goes first.
check_lengths = msgpack.Decoder(Raw).decode


def max_reply_bytes(limits: Limits) -> tuple[int, int]:
    """Of the arrays, and of the rest, which takes up to sixty times its packed size in memory."""
    megabytes = max(limits.memory_mb, 256)
    return megabytes * MB // 16, megabytes * MB // 256


def frame(reply: Reply) -> bytes:
    arrays = b""
    if isinstance(reply, Packed):
        arrays, reply = reply.arrays, replace(reply, arrays=b"")
    envelope = _encode(reply)
    return b"".join([HEADER.pack(len(envelope), len(arrays)), envelope, arrays])


def unframe(envelope: bytes, arrays: bytes) -> Any:
    """Raises ValueError unless it is a well-formed reply."""
    try:
        check_lengths(envelope)
        reply = _decode(envelope)
    except (MsgspecError, RecursionError) as error:
        raise ValueError(str(error)) from None
    if isinstance(reply, Packed):
        reply.arrays = arrays
    return reply
