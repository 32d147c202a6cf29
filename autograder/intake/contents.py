"""Lists every file of one submission, within the limits."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.intake.archives import MAX_ARCHIVE_BYTES, MB, unpack
from autograder.intake.tree import File, Folder, Hazard, Node, Refusal, on_disk

# Hidden files, caches and virtual environments count for none of these.
MAX_FILES = 1000
MAX_BYTES = 100 * MB
MAX_DEPTH = 20
MAX_NESTED_ARCHIVES = 3
MAX_FILE_BYTES = 8 * MB

_IMPORT = re.compile(rb"\bfrom +(\w+)[\w.]* +import\b|\bimport +([\w., ]+)")


@dataclass(frozen=True)
class Item:
    folder: tuple[str, ...]
    file: File

    @property
    def path(self) -> str:
        return "/".join((*self.folder, self.file.name))

    @cached_property
    def content(self) -> bytes:
        return self.file.read(MAX_FILE_BYTES)

    def __str__(self) -> str:
        return f"{self.path} ({self.file.size:,} bytes)"


def list_contents(root: Node, stack: ExitStack) -> list[Item]:
    """Looks inside archives too; they can be read until `stack` closes."""
    return list(_Walk(stack).visit(root, None, 0))


def with_imported_siblings(path: Path) -> list[Node]:
    """A module and the modules beside it that it imports. The rest may be classmates' work."""
    found: dict[str, Node] = {}
    waiting = [path]
    while waiting:
        module = waiting.pop()
        if module.name in found or not module.exists():
            continue
        found[module.name] = node = on_disk(str(module))
        if isinstance(node, File):
            for name in imported_names(node.read(MAX_FILE_BYTES)):
                waiting.append(path.parent / f"{name}.py")
                if (path.parent / name / "__init__.py").is_file():
                    waiting.append(path.parent / name)
    return list(found.values())


def imported_names(source: bytes) -> set[str]:
    """By pattern, since a file with a syntax error is graded too."""
    clauses = (part for match in _IMPORT.findall(source) for part in b"".join(match).split(b","))
    return {name[0].decode() for clause in clauses if (name := re.search(rb"\w{1,100}", clause))}


class _Walk:
    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.count = self.size = self.archive_size = 0

    def visit(self, node: Node, parent: tuple[str, ...] | None, nesting: int) -> Iterator[Item]:
        """`parent` is None for the submission itself, whose name is no part of a path."""
        if isinstance(node, Hazard):
            raise Refusal(node.reason)
        inside = () if parent is None else (*parent, node.name)
        self.count += 1
        if self.count > MAX_FILES:
            raise Refusal(f"The submission has more than {MAX_FILES:,} files and folders.")
        if len(inside) > MAX_DEPTH or nesting > MAX_NESTED_ARCHIVES:
            raise Refusal("The submission's folders or archives are nested too deeply.")
        if isinstance(node, File) and node.is_archive:
            self.archive_size += node.size
            if self.archive_size > MAX_ARCHIVE_BYTES:
                raise Refusal(f"The submission's archives pass {MAX_ARCHIVE_BYTES // MB} MB.")
            node, nesting = unpack(node, self.stack), nesting + 1
        if isinstance(node, Folder):
            for child in node.children():
                yield from self.visit(child, inside, nesting)
            return
        self.size += node.size
        if self.size > MAX_BYTES:
            raise Refusal(f"The submission is larger than {MAX_BYTES // MB} MB unpacked.")
        yield Item(parent or (), node)
