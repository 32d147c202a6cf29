"""What the sandbox's processes are told at their start."""

from typing import Literal

from msgspec import Struct

from autograder.assignment.settings import Limits

# landlock: the kernel shows the child only its libraries and its scratch folder.
# user:     without Landlock, root gives the child a user of its own and relies on file modes.
# shared:   in a throwaway job, the child shares a user whose files are deleted or read-only.
Confinement = Literal["landlock", "user", "shared", "none"]

MAX_THREADS = 64
MAX_FILE_BYTES = 32 * 2**20


class Plan(Struct, frozen=True):
    confinement: Confinement
    secrets: tuple[str, ...]
    packages: tuple[str, ...]
    provided: dict[str, str]  # Source by module name.
    prepare: str  # Source, or nothing.
    limits: Limits
    salvage: bool


class Offer(Struct, frozen=True):
    """A nursery's word that a child is waiting; the child's socket comes with it."""

    pid: int = 0
    last_exit_code: int = 0
    scratch: str = ""
    loaded: tuple[str, ...] = ()
    problem: str = ""
