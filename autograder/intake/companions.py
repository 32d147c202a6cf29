"""The files that go with a student's code: helpers, data and documents, where it expects them."""

import fnmatch
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from autograder import notebooks
from autograder.assignment.folder import REFERENCE, SETTINGS_FILE
from autograder.intake.archives import MB
from autograder.intake.contents import (
    MAX_DEPTH,
    MAX_FILE_BYTES,
    MAX_FILES,
    Contents,
    Item,
    Parts,
    Withheld,
)
from autograder.intake.expected import COPY_MARK, Expected, tidy
from autograder.intake.listing import listed
from autograder.intake.tree import File, Node, Refusal, files_in, on_disk, printable

MAX_COMPANION_BYTES = 32 * MB
_MAX_NAME_BYTES, _MAX_PATH_BYTES = 240, 1000
_MAX_PATTERNS = 50
UP = ".."

# By pattern, since a file with a syntax error is graded too.
_IMPORT = re.compile(rb"\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]+)")
_STRING = re.compile(rb"""["']([^"'\n]{1,255})(?=["'])""")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%\d*[ds]")
_COPY = re.compile(rf"(?<=\w){COPY_MARK}(?=\.\w+$)")


class Mentions:
    """The modules that some code imports, and its strings, any of which may be a file's path."""

    def __init__(self, sources: Iterable[bytes]) -> None:
        source = b"\n".join(each[:MAX_FILE_BYTES] for each in sources)
        clauses = (
            part for found in _IMPORT.findall(source) for part in b"".join(found).split(b",")
        )
        names = (re.search(rb"\w{1,100}", clause) for clause in clauses)
        self.modules = {name[0].decode() for name in names if name}
        self.strings = {each.decode(errors="replace") for each in set(_STRING.findall(source))}
        self.names = {folded(part) for each in self.strings for part in each.split("/")}
        # Such as f"fold{k}.csv" or "*.csv".
        shapes = {_PLACEHOLDER.sub("*", each) for each in self.names if "." in each}
        patterns = (each for each in shapes if re.fullmatch(r"[\w.-]*(\*[\w.-]*){1,2}\.\w+", each))
        self.patterns = sorted(patterns)[:_MAX_PATTERNS]

    def __contains__(self, name: str) -> bool:
        return (
            (name.endswith(".py") and name[:-3] in self.modules)
            or folded(name) in self.names
            or any(fnmatch.fnmatchcase(name.lower(), each) for each in self.patterns)
        )


class Companions:
    """Adds files to those that are graded, which stand at the top under their proper names."""

    def __init__(self, graded: dict[str, Item], homes: list[Parts], mentions: Mentions) -> None:
        self.files = {name: item.content for name, item in graded.items()}
        # Where each expected file was handed in.
        self.homes = homes
        self.mentions = mentions
        self.left_out: dict[str, str] = {}
        self.notes: list[str] = []
        # Paths that two different files lay claim to.
        self.clashes: set[str] = set()
        self._folders = {folder for name in graded for folder in _folders_of(name)}
        self._room = MAX_COMPANION_BYTES

    def add(self, items: list[Item], contents: Contents) -> None:
        # Modules first, then what the code names, and the large last.
        order = sorted(
            items,
            key=lambda i: (i.file.suffix != ".py", i.file.name not in self.mentions, i.file.size),
        )
        whole = [each.parts for each in contents.archives if each in items]
        for item in order:
            if not any(item.folder[: len(archive)] == archive for archive in whole):
                self._place(self.path_of(item.parts), item)
        if self.mentions.strings or self.mentions.modules:
            self._add_other_spellings([*order, *contents.archives])
        for parts in contents.folders:
            path = self.path_of(parts)
            if path and path not in self._folders and self._fits(path + "/"):
                self._keep(path + "/", b"")
        self.left_out |= {self.path_of(parts): why for parts, why in contents.left_out.items()}
        for why in dict.fromkeys(self.left_out.values()):
            paths = [path for path in self.left_out if self.left_out[path] == why]
            self.notes.append(f"Left out {listed(paths, 5)}. {why}")

    def path_of(self, parts: Parts) -> str:
        """As seen from the nearest folder that holds an expected file."""
        if self.homes == [()]:
            return "/".join(parts)
        home = min(self.homes, key=lambda each: (len(each) - _shared(each, parts), -len(each)))
        shared = _shared(home, parts)
        return "/".join([UP] * (len(home) - shared) + list(parts[shared:]))

    def add_to_package(self, package: str, modules: list[Item]) -> None:
        """For modules that were handed in without the folder that they belong in."""
        for item in modules:
            if (path := f"{package}/{item.file.name}") not in self.files:
                self._place(path, item)

    def _place(self, path: str, item: Item) -> bool:
        content = self._content(path, item)
        if content is None or (path in self.files and tidy(self.files[path]) == tidy(content)):
            return False
        if path in self.files or path in self._folders:
            self.clashes.add(path)
            stem, suffix = posixpath.splitext(path)
            others = (f"{stem} (other {number}){suffix}" for number in range(1, MAX_FILES * 2))
            path = next(each for each in others if each not in self.files)
        if not self._fits(path):
            self.left_out[path] = "No file can have that path."
            return False
        self._room -= len(content)
        self._keep(path, content)
        return True

    def _content(self, path: str, item: Item) -> bytes | None:
        content: bytes | None
        try:
            if item.file.suffix == notebooks.SUFFIX and item.file.size > MAX_FILE_BYTES:
                content = notebooks.without_outputs(notebooks.read_cells(item.path, item.content))
                self.notes.append(f"Left out the saved output of {item}.")
            else:
                content = item.content if item.file.size <= self._room else None
        except (Refusal, notebooks.InvalidNotebook) as error:
            self.left_out[path] = error.args[0]
            return None
        if content is None or len(content) > self._room:
            limit = MAX_COMPANION_BYTES // MB
            self.left_out[path] = f"Helpers, data and documents may take {limit} MB in all."
            return None
        return content

    def _fits(self, path: str) -> bool:
        parts = path.encode().split(b"/")
        is_short = max(map(len, parts)) <= _MAX_NAME_BYTES and len(path) <= _MAX_PATH_BYTES
        return is_short and not any(folder in self.files for folder in _folders_of(path))

    def _keep(self, path: str, content: bytes) -> None:
        self.files[path] = content
        self._folders.update(_folders_of(path))

    def _add_other_spellings(self, items: list[Item]) -> None:
        """Puts a file where the code looks for it too, if that was its place before the upload.

        Windows and macOS ignore case, Canvas drops folders and adds `-1` to a name, and code is
        often run from a folder above its own.
        """
        by_name: dict[str, list[Item]] = {}
        for item in items:
            own = folded(item.file.name[:255])
            for name in {own, _COPY.sub("", own)}:
                by_name.setdefault(name, []).append(item)
        is_flat = len({item.folder for item in items} | set(self.homes)) == 1
        wanted = self.mentions.strings | {f"{name}.py" for name in self.mentions.modules}
        for string in sorted(each for each in wanted if folded(each.rpartition("/")[2]) in by_name):
            path = posixpath.normpath(string)
            if path in self.files or path in self.left_out or path.startswith(("/", "../")):
                continue
            *folder, name = folded(path).split("/")
            places = {
                folded("/".join([*home[:depth], *folder]))
                for home in self.homes
                for depth in (
                    range(len(home) + 1) if string in self.mentions.strings else [len(home)]
                )
            }
            found = [
                item
                for item in by_name.get(name, [])
                if is_flat or not places.isdisjoint(_unpacked(item.folder))
            ]
            if len(found) == 1 and self._place(path, found[0]) and found[0].path != path:
                self.notes.append(f"The code finds {found[0].path} as {path}.")


def folded(path: str) -> str:
    """The same for all the spellings that Windows or macOS take for one."""
    return unicodedata.normalize("NFC", path).lower()


def with_what_it_names(path: Path, expected: Expected) -> list[Node]:
    """A lone module, and what it imports or names beside it. The rest may be other people's."""
    home = path.parent
    is_staffs = (home / SETTINGS_FILE).exists() and (home / REFERENCE).is_dir()
    beside = {printable(each.name): each for each in home.iterdir()}
    found: dict[str, Node] = {path.name: on_disk(str(path))}
    waiting = [found[path.name]]
    while waiting:
        mentions = Mentions(Item((), each).code for each in _files_in(waiting.pop()))
        for name in sorted(beside.keys() - found.keys()):
            is_imported = name.removesuffix(".py") in mentions.modules
            if not (is_imported or name in mentions):
                continue
            node = on_disk(str(beside[name]))
            is_helper = is_imported and name.endswith(".py")
            if not is_helper and (is_staffs or _may_be_anothers(node, expected)):
                node = Withheld(name, f"It may be someone else's. Grade the folder of {path.name}.")
            found[name] = node
            waiting.append(node)
        if any(each.startswith("..") and each.strip(".") for each in mentions.strings):
            found[UP] = Withheld("the folder above", f"Only {path.name} was named.")
    return list(found.values())


def _may_be_anothers(node: Node, expected: Expected) -> bool:
    files = list(_files_in(node))
    is_package = any(each.name == "__init__.py" for each in files)
    return len(files) >= MAX_FILES or any(
        expected.names(each)
        or each.name == SETTINGS_FILE
        or each.is_archive
        or (not is_package and expected.holds_work(each))
        for each in files
    )


def _files_in(node: Node) -> Iterator[File]:
    return (file for file, _ in islice(files_in(node, MAX_DEPTH), MAX_FILES))


def _unpacked(folder: Parts) -> list[str]:
    """Its path, were each archive on the way unpacked into a folder of its own, or into none."""
    path = folded("/".join(folder))
    archive = r"([^/]*)\.(?:zip|tar|tgz|tar\.gz)(/|$)"
    return [path, re.sub(archive, r"\1\2", path), re.sub(archive, "", path).rstrip("/")]


def _shared(one: Parts, other: Parts) -> int:
    pairs = list(zip(one, other, strict=False))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _folders_of(path: str) -> list[str]:
    return [path[:at] for at, character in enumerate(path) if character == "/"]
