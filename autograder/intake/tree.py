"""Files and folders, on disk or in an archive, read only when asked."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from autograder.assignment.folder import CHECKS, TEMPLATE
from autograder.assignment.settings import ANSWERS_FILE

# What makes a folder a results folder.
STATE_FOLDER = ".autograder"

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
_SIGNS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_WORK = re.compile(r"\.(?:py|ipynb|md|tex|pdf|docx|zip)$", re.IGNORECASE)
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_SEALED_SUFFIXES = (".rar", ".7z", ".gz", ".bz2", ".xz")


class Refusal(Exception):
    """Why a whole submission is left to staff. Safe to show its student."""


@dataclass(slots=True)
class File:
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    is_link: bool = False
    suffix: str = field(init=False)

    def __post_init__(self) -> None:
        self.suffix = os.path.splitext(self.name)[1].lower()

    @property
    def is_archive(self) -> bool:
        return self.name.lower().endswith(_ARCHIVE_SUFFIXES)

    @property
    def is_sealed(self) -> bool:
        """Whether it is packed in a way that we do not open."""
        return self.suffix in _SEALED_SUFFIXES

    @property
    def stem(self) -> str:
        stem = os.path.splitext(self.name)[0]
        return stem.removesuffix(".tar").removesuffix(".py")

    def read(self, limit: int) -> bytes:
        """The first `limit` bytes."""
        try:
            with self.open() as stream:
                return stream.read(min(limit, self.size + 1))
        except Exception as error:  # Each decompressor has errors of its own.
            raise unreadable(self.name, error) from None


@dataclass(frozen=True)
class Hazard:
    """Something that is never opened."""

    name: str
    reason: str


@dataclass
class Folder:
    name: str
    entries: list["Node"] = field(default_factory=list)
    # A folder on disk is listed afresh each time, so that a class is never held in memory.
    path: str | None = None

    def children(self) -> list["Node"]:
        """By name, without hidden files and caches. An environment or a tool's folder has none."""
        entries = self.listing()
        names = {entry.name for entry in entries}
        if _belongs_to_a_tool(names) or (self.name == CHECKS and names & {TEMPLATE, "graders"}):
            return []
        return sorted((e for e in entries if not _is_clutter(e.name)), key=lambda e: e.name)

    @property
    def is_tooling(self) -> bool:
        """Whether it holds only an environment or results, as opposed to work or nothing."""
        names = self._names()
        if _belongs_to_a_tool(names):
            return True
        only = self.listing() if len(names) == 1 and not _WORK.search(min(names)) else []
        return any(isinstance(each, Folder) and STATE_FOLDER in each._names() for each in only)

    def listing(self) -> list["Node"]:
        """Everything, hidden files too, in no order."""
        if self.path is None:
            return self.entries
        try:
            return [on_disk(os.path.join(self.path, name)) for name in os.listdir(self.path)]
        except OSError as error:
            return [Hazard(self.name, str(unreadable(self.name, error)))]

    def _names(self) -> set[str]:
        if self.path:
            with suppress(OSError):
                return set(os.listdir(self.path))
        return {entry.name for entry in self.entries}


Node = File | Folder | Hazard


def on_disk(path: str) -> Node:
    name = printable(os.path.basename(path))
    status = os.lstat(path)
    if is_link := stat.S_ISLNK(status.st_mode):
        home = os.path.join(os.path.realpath(os.path.dirname(path)), "")
        if not (os.path.realpath(path).startswith(home) and os.path.isfile(path)):
            return Hazard(name, f"{name} is a link, and not to a file in its own folder.")
        status = os.stat(path)
    if stat.S_ISDIR(status.st_mode):
        return Folder(name, path=path)
    if stat.S_ISREG(status.st_mode):
        return File(name, status.st_size, lambda: open(path, "rb"), is_link)
    return Hazard(name, f"{name} is not an ordinary file.")


def files_in(node: Node, levels: int, depth: int = 0) -> Iterator[tuple[File, int]]:
    """Each file with its depth. Archives are not opened."""
    if isinstance(node, File):
        yield node, depth
    elif isinstance(node, Folder) and depth < levels:
        for child in node.children():
            yield from files_in(child, levels, depth + 1)


def unlinked(node: Node) -> Node:
    """For an entry of a class, where a link to the same folder leads to a classmate's work."""
    if isinstance(node, File) and node.is_link:
        return Hazard(node.name, f"{node.name} is a link to a file outside the submission.")
    return node


def printable(name: str) -> str:
    """Spells out control characters and bytes that are not UTF-8, which no output could hold."""
    return _UNPRINTABLE.sub(lambda match: f"%{ord(match[0]) % 256:02X}", name)


def unreadable(name: str, error: Exception) -> Refusal:
    # An OSError's full text would show the student a path on the staff's machine.
    cause = getattr(error, "strerror", None) or "it is damaged or protected by a password"
    return Refusal(f"{name} cannot be read: {cause}.")


def _belongs_to_a_tool(names: set[str]) -> bool:
    """Not where a student has made an environment in the very folder that holds their work."""
    if STATE_FOLDER in names:  # Staff may keep notes and zips among their results.
        return not any(name.endswith((".py", ANSWERS_FILE)) for name in names)
    return not names.isdisjoint(_SIGNS_OF_AN_ENVIRONMENT) and not any(map(_WORK.search, names))


def _is_clutter(name: str) -> bool:
    if name in _CLUTTER or name.endswith("Zone.Identifier"):  # WSL leaves one beside a download.
        return True
    return name.startswith((".", "~$")) and name != ".."
