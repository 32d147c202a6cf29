"""Tells a class from one submission, by what a folder or an archive holds."""

import re
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from autograder.intake import platforms
from autograder.intake.archives import unpack
from autograder.intake.contents import MAX_FILE_BYTES
from autograder.intake.expected import Expected
from autograder.intake.handin import Handin
from autograder.intake.tree import File, Folder, Hazard, Node, Refusal, unlinked

MAX_DOWNLOAD_MEMBERS = 400_000
_MAX_WRAPPINGS = 3
# This many submissions outweigh a cv.py lying beside them; fewer may be one student's backups.
_CLEARLY_A_CLASS = 3
_FLAT_WORK = (".py", ".ipynb", ".pdf", ".docx")
# Words that name a piece of work, and not a person.
_NOBODY = re.compile(
    r"(?:(?:(?:hw|homework|assignment|pset|lab|part|problem|question)(?:[ _-]?\d+)?"
    r"|ml|my|machine|learning|code|src|python|programming|written|write-?up|theory|proofs|report"
    r"|answers?|solutions?|final|submission|submit|handin|handout|student|template|work|files"
    r"|data|figures|images|archive|main|old|backup|notes|syllabus|rubric|instructions|utils?"
    r"|helpers?|__init__)[ _-]*)+(?:\(\d+\))?",
    re.IGNORECASE,
)


@dataclass
class Found:
    handins: list[Handin] = field(default_factory=list)
    # What lay among the submissions and was nobody's.
    strays: list[str] = field(default_factory=list)
    # False where this could as well be one student's folders.
    is_certain: bool = True


class Survey:
    """Archives that it opens can be read until `stack` closes."""

    def __init__(self, expected: Expected, stack: ExitStack) -> None:
        self.expected = expected
        self.stack = stack
        stems = "|".join(re.escape(Path(each.name).stem) for each in expected.files)
        self.file_stem = re.compile(
            rf"^(?:{stems})[_-](?=\D|\d\d\d)|(?<=.)[ _.-](?:{stems})$", re.I
        )

    def class_in(self, node: Node, depth: int = 0) -> Found | None:
        """None if `node` is one submission."""
        if isinstance(node, Folder):
            return self._class_among(node.children(), depth)
        if isinstance(node, Hazard) or not node.is_archive:
            return None
        with ExitStack() as opened:
            try:
                folder = unpack(node, opened, MAX_DOWNLOAD_MEMBERS)
            except Refusal:
                return None  # It is refused again when it is read, under its student's name.
            found = self._class_among(folder.children(), depth)
            if not (found and found.is_certain):
                return None
            self.stack.enter_context(opened.pop_all())
            return found

    def download_among(self, entries: list[Node]) -> Found | None:
        files = [entry for entry in entries if isinstance(entry, File)]
        if metadata := next((f for f in files if f.name == platforms.GRADESCOPE_METADATA), None):
            handins, rest = platforms.from_gradescope(entries, metadata)
        else:
            handins, rest = platforms.from_autolab(entries)
            if not handins:
                handins, rest = platforms.from_canvas(entries)
            # A name such as run_2027_01_loss.csv among a student's files makes no download.
            has_own = any(map(self.expected.names, files))
            enough = _CLEARLY_A_CLASS if has_own else 1
            if not self._at_least(enough, handins):
                return None
        others = self._each_own(rest)
        return Found(handins + others.handins, others.strays) if handins else None

    def owner(self, node: Node) -> str:
        """s001 for s001/, s001.zip, s001.py and s001_cv.py."""
        if isinstance(node, Folder):
            return node.name
        if isinstance(node, Hazard):
            return re.sub(r"\.(py|zip)$", "", node.name)
        return node.stem if node.is_archive else self.file_stem.sub("", node.stem)

    def is_flat_work(self, file: Node) -> bool:
        if not isinstance(file, File):
            return True
        if self.expected.is_ours(file) or self.expected.names(file):
            return False
        is_work_type = file.suffix in _FLAT_WORK or file.is_sealed or ".py." in file.name
        return is_work_type or self._holds_work(file)

    def _class_among(self, entries: list[Node], depth: int) -> Found | None:
        if download := self.download_among(entries):
            return download
        found = self._each_own(entries)
        people = [each for each in found.handins if self._is_person(each.student)]
        if own := [e for e in entries if isinstance(e, File) and self.expected.names(e)]:
            if any(entry.name == "__init__.py" for entry in entries):
                return None  # A package, such as reference/, whose folders are its own.
            enough = 2 if all(map(self._is_template, own)) else _CLEARLY_A_CLASS
            return found if self._at_least(enough, people) else None
        holders = self._holders(found.handins, 2)
        if len(holders) == 1 and depth < _MAX_WRAPPINGS and len(found.handins) < _CLEARLY_A_CLASS:
            inner = self.class_in(holders[0].root, depth + 1)
            if inner and inner.is_certain and (len(found.handins) == 1 or inner.handins[0].ids):
                beside = [each.label for each in found.handins if each is not holders[0]]
                return Found(inner.handins, found.strays + beside + inner.strays)
        found.is_certain = len(holders) > 1
        return found if len(people) > 1 or self._at_least(1, people) else None

    def _each_own(self, entries: list[Node]) -> Found:
        """A handin for each folder and archive, and for the flat files that share an owner."""
        found = Found()
        flat: dict[str, list[Node]] = defaultdict(list)
        for entry in entries:
            if isinstance(entry, File) and not entry.is_archive:
                flat[self.owner(entry)].append(entry)
            elif entry.name == "..":
                found.strays.append("a path that leads outside the archive")
            elif not (isinstance(entry, Folder) and entry.is_tooling):
                found.handins.append(Handin(self.owner(entry), entry.name, unlinked(entry)))
        for student, files in flat.items():
            if any(map(self.is_flat_work, files)) and (
                self._is_person(student) or any(map(self._holds_work, files))
            ):
                root = Folder(student, [unlinked(file) for file in files])
                found.handins.append(Handin(student, files[0].name, root))
            else:
                found.strays += [file.name for file in files]
        return found

    def _is_person(self, name: str) -> bool:
        return name not in self.expected.sections and not _NOBODY.fullmatch(name)

    def _holders(self, handins: list[Handin], count: int) -> list[Handin]:
        return list(islice((each for each in handins if self._holds_work(each.root)), count))

    def _at_least(self, count: int, handins: list[Handin]) -> bool:
        return len(self._holders(handins, count)) == count

    def _holds_work(self, node: Node, depth: int = 0) -> bool:
        if isinstance(node, Folder):
            return depth < 5 and any(self._holds_work(each, depth + 1) for each in node.children())
        if isinstance(node, Hazard) or self.expected.is_ours(node):
            return False
        if node.is_archive or self.expected.names(node):
            return True
        kinds = [each for each in self.expected.files if each.may_be(node)]
        return depth < 2 and any(each.content_pattern.search(_peek(node)) for each in kinds)

    def _is_template(self, file: File) -> bool:
        return any(each.is_untouched(_peek(file)) for each in self.expected.files)


def _peek(file: File) -> bytes:
    try:
        return file.read(MAX_FILE_BYTES)
    except Refusal:
        return b""
