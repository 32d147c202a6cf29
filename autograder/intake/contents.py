"""Lists every file and folder of one submission, within the limits."""

import io
import re
from collections import deque
from contextlib import ExitStack, suppress
from functools import cached_property

from autograder import notebooks
from autograder.assignment.folder import CHECKS
from autograder.intake.archives import MAX_ARCHIVE_BYTES, MB, Damaged, unpack
from autograder.intake.expected import is_prose
from autograder.intake.tree import STATE_FOLDER, File, Folder, Hazard, Node, Refusal

# Caches, virtual environments and hidden settings count for none of these.
MAX_FILES = 1000
MAX_BYTES = 100 * MB
MAX_DEPTH = 20
MAX_NESTED_ARCHIVES = 3
MAX_FILE_BYTES = 8 * MB
# Past this they are left out, as a tool's folder that we do not know may hold any number.
MAX_HIDDEN_FILES = 200

_CHECKPOINTS = ".ipynb_checkpoints"
_TYPED_IN = ".py", ".md", ".tex", notebooks.SUFFIX
_TOOLS_FOLDERS = ".vscode", ".idea", ".github", "__pycache__"
_PART_OF_A_TOOL = re.compile(r"(?i)bin|lib(?:64)?|scripts|include|share|etc|graders")
_MADE_BY_TOOLS = re.compile(
    r"\.(?:git(?:hub|ignore|attributes|keep)?|hg|svn|DS_Store|_.*|idea|vscode|ipynb_checkpoints"
    r"|\w+_cache|tox|venv|autograder|.*\.sw[op]|~lock\..*|\.)"
)

Parts = tuple[str, ...]


class Withheld(Hazard):
    """Is left out of a submission, which is graded all the same."""


class Item:
    """A file, and its place in the submission."""

    def __init__(self, folder: Parts, file: File) -> None:
        self.folder, self.file = folder, file
        self.parts = (*folder, file.name)
        self.path = "/".join(self.parts)

    @cached_property
    def content(self) -> bytes:
        return self.file.read(MAX_BYTES)

    @cached_property
    def code(self) -> bytes:
        """The Python of a module or a notebook; nothing for any other file."""
        if self.file.suffix == notebooks.SUFFIX:
            with suppress(notebooks.InvalidNotebook):
                return notebooks.as_module(self.content, self.file.name)
        is_module = self.file.name.lower().endswith((".py", ".py.txt", ".py~"))
        return self.content if is_module else b""

    def holding(self, content: bytes) -> "Item":
        """The same file in another form."""
        return Item(self.folder, File(self.file.name, len(content), lambda: io.BytesIO(content)))

    def __str__(self) -> str:
        return f"{self.path} ({self.file.size:,} bytes)"


class Contents:
    """Looks inside archives too; they can be read until `stack` closes."""

    def __init__(self, root: Node, stack: ExitStack) -> None:
        self.items: list[Item] = []
        # None of these is ever graded, but code may open them, and staff may need to.
        self.hidden: list[Item] = []
        self.archives: list[Item] = []
        self.hidden_work: list[Item] = []
        self.in_tools: list[Item] = []
        # Why each of these archives could not be opened.
        self.damaged: dict[Parts, str] = {}
        # Jupyter's and Vim's copies, which matter only if the file itself holds no work.
        self.checkpoints: list[Item] = []
        self.folders: list[Parts] = []
        self.left_out: dict[Parts, str] = {}
        # The hidden folders among those, in which there may be anything.
        self.unlisted: set[Parts] = set()
        self._stack = stack
        self._count = self._size = self._archive_size = 0
        self._waiting: deque[tuple[Parts, Node]] = deque()
        self._visit(root, None, 0)
        self._visit_hidden()

    def _visit(self, node: Node, parent: Parts | None, nesting: int) -> None:
        """`parent` is None for the submission itself, whose name is no part of a path."""
        inside = () if parent is None else (*parent, node.name)
        if isinstance(node, Withheld):
            self.left_out[inside] = node.reason
            return
        if isinstance(node, Hazard):
            raise Refusal(node.reason)
        self._count += 1
        if self._count > MAX_FILES:
            raise Refusal(f"The submission has more than {MAX_FILES:,} files and folders.")
        if len(inside) > MAX_DEPTH or nesting > MAX_NESTED_ARCHIVES:
            raise Refusal("The submission's folders or archives are nested too deeply.")
        if isinstance(node, Folder):
            self._visit_folder(node, inside, nesting, is_archive=False)
        elif node.is_archive:
            self._archive_size += node.size
            if self._archive_size > MAX_ARCHIVE_BYTES:
                raise Refusal(f"The submission's archives pass {MAX_ARCHIVE_BYTES // MB} MB.")
            try:
                folder = unpack(node, self._stack)
            except Damaged as error:
                self.damaged[inside] = str(error)
                return
            if parent is not None:
                self.archives.append(Item(parent, node))
            self._visit_folder(folder, inside, nesting + 1, is_archive=True)
        else:
            self._add_size(node)
            self.items.append(Item(parent or (), node))

    def _add_size(self, file: File) -> None:
        self._size += file.size
        if self._size > MAX_BYTES:
            raise Refusal(f"The submission is larger than {MAX_BYTES // MB} MB unpacked.")

    def _visit_folder(self, folder: Folder, inside: Parts, nesting: int, is_archive: bool) -> None:
        folder = Folder(folder.name, folder.listing())
        children = folder.children()
        if not children and (folder.is_tooling or folder.name == CHECKS):
            if STATE_FOLDER not in (each.name for each in folder.entries):
                self._search(folder, inside, levels=2)
            return
        if inside and not (children or is_archive):
            self.folders.append(inside)
        self._wait_for(inside, [each for each in folder.entries if each.name.startswith(".")])
        for each in folder.entries:
            if each.name == _CHECKPOINTS and isinstance(each, Folder):
                self.checkpoints += (Item((*inside, each.name), copy) for copy in _files_in(each))
            elif each.name.endswith((".swp", ".swo")) and isinstance(each, File):
                self.checkpoints.append(Item(inside, each))
            elif each.name in _TOOLS_FOLDERS and isinstance(each, Folder):
                self._search(each, (*inside, each.name), levels=1)
        for child in children:
            self._visit(child, inside, nesting)

    def _search(self, folder: Folder, inside: Parts, levels: int) -> None:
        """For work that was saved among a tool's files. Only staff will read it."""
        for each in folder.listing()[:MAX_HIDDEN_FILES]:
            if isinstance(each, Folder) and levels > 1 and not _PART_OF_A_TOOL.fullmatch(each.name):
                self._search(each, (*inside, each.name), levels - 1)
            elif isinstance(each, File) and each.suffix in _TYPED_IN:
                self._add_size(each)
                self.in_tools.append(Item(inside, each))

    def _wait_for(self, folder: Parts, nodes: list[Node]) -> None:
        kept = (each for each in nodes if not _MADE_BY_TOOLS.fullmatch(each.name))
        self._waiting += ((folder, each) for each in sorted(kept, key=lambda each: each.name))

    def _visit_hidden(self) -> None:
        """Level by level, so that a vast cache cannot crowd out an `.env`."""
        room = MAX_HIDDEN_FILES
        while self._waiting:
            parent, node = self._waiting.popleft()
            inside = (*parent, node.name)
            room -= 1
            if isinstance(node, Hazard):
                self.left_out[inside] = node.reason
            elif room < 0 or len(inside) > MAX_DEPTH:
                top = next(n for n, part in enumerate(inside, 1) if part.startswith("."))
                self.left_out[inside[:top]] = "There are too many hidden files."
                self.unlisted.add(inside[:top])
            elif isinstance(node, File):
                self.hidden.append(item := Item(parent, node))
                if _may_be_work(node):
                    self._add_size(node)
                    self.hidden_work.append(item)
            elif not node.is_tooling:
                self.folders.append(inside)
                self._wait_for(inside, node.listing())


def _files_in(folder: Folder) -> list[File]:
    return [each for each in folder.listing()[:MAX_HIDDEN_FILES] if isinstance(each, File)]


def _may_be_work(hidden: File) -> bool:
    """Most hidden files are settings. macOS leaves `.icloud` for a file that it has not fetched."""
    is_packed = hidden.is_archive or hidden.is_sealed
    return is_packed or is_prose(hidden.name) or hidden.suffix in (".py", ".txt", ".icloud")
