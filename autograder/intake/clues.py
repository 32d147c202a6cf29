"""What a name or a folder's files tell: whether it is a person's, and whether it holds work."""

import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress

from autograder.intake.archives import unpack
from autograder.intake.contents import MAX_FILE_BYTES
from autograder.intake.expected import Expected, is_prose
from autograder.intake.tree import File, Folder, Hazard, Node, Refusal, files_in

_MAX_DEPTH = 5
_FLAT_WORK = (".py", ".ipynb", ".tex", ".pdf", ".docx")
# Words that name a piece of work, and not a person.
_NOBODY = re.compile(
    r"(?:(?:(?:hw|homework|assignment|pset|lab|part|prob(?:lem)?|question|exercise|task|version|try"
    r"|attempt|draft|run|scan|page|img|fig)(?:[ _-]?\d+)?|(?:q|v|ex)\d\d?[a-z]?|part[ _-]?[a-h]"
    r"|ml|my|machine|learning|code|src|python|programming|written|write-?up|theory|proofs|report"
    r"|answers?|solutions?|final|submissions?|submit|handin|handout|student|template|work|files"
    r"|data|figures|images|plots|archive|main|old|new|copy|backups?|notes|syllabus|rubric|tests?"
    r"|bak|prev(?:ious)?|orig(?:inal)?|earlier|unused|scratch|drafts|experiments?|notebooks|lib"
    r"|cases|graders|keys|mistakes|variants"
    r"|instructions|utils?|helpers?|__init__)[ _-]*)+(?:\(\d+\))?",
    re.IGNORECASE,
)
_SECOND_DOWNLOAD = re.compile(r"(.+?) ?\(\d\)")
_LIKE_AN_ID = re.compile(r"[a-z]{0,8}[._-]?\d{3,}|[^@\s]+@[^@\s]+", re.IGNORECASE)


class Clues:
    def __init__(self, expected: Expected, roster: Sequence[Mapping[str, str]]) -> None:
        self._expected = expected
        self._on_roster = {
            cell.casefold() for row in roster for key, cell in row.items() if key != "group"
        }
        stems = "|".join(re.escape(each.stem) for each in expected.files)
        self._file_stem = re.compile(
            rf"^(?:{stems})[_-](?=\D|\d\d\d)|(?<=.)[ _.-](?:{stems})$", re.I
        )

    def owner(self, node: Node) -> str:
        """s001 for s001/, s001.zip, s001 (1).zip, s001.py and s001_cv.py."""
        if isinstance(node, Folder):
            name = node.name
        elif isinstance(node, Hazard):
            name = re.sub(r"\.(py|zip)$", "", node.name)
        else:
            name = node.stem if node.is_archive else self._file_stem.sub("", node.stem)
        copy = _SECOND_DOWNLOAD.fullmatch(name)
        return copy[1] if copy and self.is_id(copy[1]) and not self.is_on_roster(name) else name

    def is_on_roster(self, name: str) -> bool:
        return name.casefold() in self._on_roster

    def is_person(self, name: str) -> bool:
        is_part = name in self._expected.sections or name in self._expected.parts
        return self.is_on_roster(name) or not (is_part or _NOBODY.fullmatch(name))

    def is_id(self, name: str) -> bool:
        return self.is_on_roster(name) or bool(_LIKE_AN_ID.fullmatch(name) and self.is_person(name))

    def worked(self, entries: list[Node]) -> list[File]:
        """The expected files among `entries`, but for copies of the template."""
        named = [e for e in entries if isinstance(e, File) and self._expected.names(e)]
        return [f for f in named if not any(e.is_untouched(_peek(f)) for e in self._expected.files)]

    def holds_work(self, node: Node) -> bool:
        """Whether it holds what we could grade."""
        return any(
            file.is_archive or self._expected.names(file) or (depth < 2 and self._taken_for(file))
            for file, depth in files_in(node, _MAX_DEPTH)
            if not self._expected.is_ours(file)
        )

    def is_work(self, node: Node) -> bool:
        """Whether it holds what we or staff could grade."""
        files = (file for file, _ in files_in(node, _MAX_DEPTH))
        return self.holds_work(node) or any(map(self.is_flat_work, files))

    def is_flat_work(self, file: Node) -> bool:
        """Whether, lying loose in a class, it is somebody's submission."""
        if not isinstance(file, File):
            return True
        if self._expected.is_ours(file) or self._expected.names(file):
            return False
        is_work_type = file.suffix in _FLAT_WORK or file.is_sealed or ".py." in file.name
        is_written = is_prose(file.name) or file.suffix == ".txt"
        return is_work_type or (is_written and self.is_id(file.stem)) or self.holds_work(file)

    def expected_in(self, node: Node) -> set[str]:
        with ExitStack() as opened, suppress(Refusal):
            if isinstance(node, File) and node.is_archive:
                node = unpack(node, opened)
            return {name for f, _ in files_in(node, _MAX_DEPTH) for name in self._taken_for(f)}
        return {each.name for each in self._expected.files}

    def _taken_for(self, file: File) -> list[str]:
        """The expected files that `file` could be, by its name or its content."""
        return [
            each.name
            for each in self._expected.files
            if each.is_named_by(file)
            or (each.may_be(file) and each.content_pattern.search(_peek(file)))
        ]


def _peek(file: File) -> bytes:
    try:
        return file.read(MAX_FILE_BYTES)
    except Refusal:
        return b""
