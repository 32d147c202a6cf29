"""Shows a zip or a tar as a folder. Nothing is ever extracted to disk."""

import io
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, cast

from autograder.intake.tree import File, Folder, Hazard, Node, Refusal, printable, unreadable

MB = 2**20
# These count everything, so they leave room for a virtual environment zipped by mistake.
MAX_ARCHIVE_BYTES = 200 * MB
MAX_MEMBERS = 60_000
MAX_TAR_BYTES = 1000 * MB
_INDEX_BYTES_PER_MEMBER = 150

# A member's path, and what makes its node from its last name; None for a folder.
_Member = tuple[str, Callable[[str], Node] | None]


class Damaged(Refusal):
    """The archive's members cannot be listed."""


def unpack(archive: File, stack: ExitStack, max_members: int = MAX_MEMBERS) -> Folder:
    """The archive's content, which can be read until `stack` closes."""
    try:
        stream = stack.enter_context(_Rationed(_seekable(archive, stack), max_members))
        is_zip = stream.peek(2)[:2] == b"PK"
        members = _zip_members(stream, stack) if is_zip else _tar_members(stream, stack)
        return _as_folder(archive.stem, members, max_members)
    except Refusal as refusal:
        raise Refusal(f"{archive.name} {refusal}") from None
    except Exception as error:  # Each format and decompressor has errors of its own.
        raise Damaged(str(unreadable(archive.name, error))) from None


class _Rationed(io.BufferedReader):
    """zipfile takes in a whole index with one read, so a vast index is refused by that read."""

    def __init__(self, stream: Any, max_members: int) -> None:
        super().__init__(stream)
        self.max_members = max_members

    def read(self, size: int | None = -1) -> bytes:
        if (size or 0) > self.max_members * _INDEX_BYTES_PER_MEMBER:
            raise _too_many(self.max_members)
        return super().read(size)


def _seekable(archive: File, stack: ExitStack) -> IO[bytes]:
    stream = stack.enter_context(archive.open())
    if type(stream) is io.BufferedReader:
        return stream
    # Seeking back in an archive's member would unpack it again each time.
    if archive.size > MAX_ARCHIVE_BYTES:
        raise Refusal(f"is larger than {MAX_ARCHIVE_BYTES // MB} MB.")
    copy = io.BytesIO()
    shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def _zip_members(stream: IO[bytes], stack: ExitStack) -> Iterator[_Member]:
    archive = stack.enter_context(zipfile.ZipFile(stream))
    for info in archive.infolist():
        path = _zip_name(info)
        if path.endswith(("/", "\\")):
            yield path, None
        elif stat.S_ISLNK(info.external_attr >> 16):
            yield path, _link
        elif info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield path, partial(File, size=info.file_size, open=partial(archive.open, info))
        else:  # zipfile puts no bound on what the other methods unpack to.
            yield path, lambda name: Hazard(name, f"{name} is not compressed as an ordinary zip.")


def _zip_name(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _tar_members(stream: IO[bytes], stack: ExitStack) -> Iterator[_Member]:
    archive = stack.enter_context(tarfile.open(fileobj=stream))  # noqa: SIM115
    for info in archive:
        if info.offset_data + info.size > MAX_TAR_BYTES:
            raise Refusal(f"unpacks to more than {MAX_TAR_BYTES // MB:,} MB.")
        if info.isfile():
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, info))
            yield info.name, partial(File, size=info.size, open=opener)
        else:
            yield info.name, None if info.isdir() else _link


def _as_folder(name: str, members: Iterator[_Member], max_members: int) -> Folder:
    root = Folder(name)
    subfolders: dict[tuple[int, str], Folder] = {}
    for count, (path, make) in enumerate(members):
        if count >= max_members:
            raise _too_many(max_members)
        path = printable(path).replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        if path.startswith("/") and parts and make:
            parts = [".."]
        if ".." in parts:
            parts, make = parts[: parts.index("..") + 1], _escape
        folder = root
        for part in parts[:-1] if make else parts:
            if (key := (id(folder), part)) not in subfolders:
                subfolders[key] = Folder(part)
                folder.entries.append(subfolders[key])
            folder = subfolders[key]
        if make and parts:
            folder.entries.append(make(parts[-1]))
    return root


def _link(name: str) -> Hazard:
    return Hazard(name, f"{name} is a link inside an archive.")


def _escape(name: str) -> Hazard:
    return Hazard(name, "The archive has a path that leads outside it, with `..` or `/`.")


def _too_many(limit: int) -> Refusal:
    return Refusal(f"holds more than {limit:,} files.")
