"""What root does in place of Landlock: give the child its own user, and close the secrets to it."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from autograder.sandbox.confinement import kernel

_NEW_MOUNT_NAMESPACE, _BIND, _RECURSIVE, _PRIVATE = 0x20000, 0x1000, 0x4000, 0x40000


@contextmanager
def closed_to_others(paths: Iterable[Path]) -> Iterator[None]:
    with ExitStack() as reopen:
        for path in paths:
            with suppress(OSError):  # Each child checks that the paths really are closed.
                mode = stat.S_IMODE(path.stat().st_mode)
                path.chmod(mode & ~stat.S_IRWXO)
                reopen.callback(_restore, path, mode)
        yield


def _restore(path: Path, mode: int) -> None:
    with suppress(FileNotFoundError):
        path.chmod(mode)


def reveal(needed: Iterable[Path]) -> None:
    """Opens a way to paths under a private folder, such as a Python in root's home.

    For this process alone, that folder is covered by one that holds only the needed paths.
    """
    blocked = {path: door for path in sorted(needed) if (door := _first_closed_parent(path))}
    if not blocked:
        return
    try:
        kernel.call("unshare", _NEW_MOUNT_NAMESPACE)
        kernel.call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
    except OSError:
        path, door = blocked.popitem()
        raise OSError(f"other users cannot reach {path}, since {door} is private") from None
    handles = {path: os.open(path, os.O_PATH) for path in blocked}
    os.umask(0o022)
    for door in set(blocked.values()):
        kernel.call("mount", b"tmpfs", bytes(door), b"tmpfs", 0, b"mode=755")
    for path, handle in handles.items():
        if not path.exists():
            path.mkdir(parents=True)
            source = f"/proc/self/fd/{handle}".encode()
            kernel.call("mount", source, bytes(path), None, _BIND | _RECURSIVE, None)
        os.close(handle)


def _first_closed_parent(path: Path) -> Path | None:
    closed = (each for each in reversed(path.parents) if not each.stat().st_mode & stat.S_IXOTH)
    return next(closed, None)


def become_stranger(scratch: Path) -> None:
    """Each child gets its own id, from the range that containers can map."""
    stranger = 20_000 + os.getpid() % 40_000
    os.chown(scratch, stranger, stranger)
    os.setgroups([])
    os.setresgid(stranger, stranger, stranger)
    os.setresuid(stranger, stranger, stranger)
    os.umask(0o077)
