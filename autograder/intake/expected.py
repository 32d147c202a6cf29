"""How to know the files that an assignment asks for, by name or by content."""

import codecs
import re
from dataclasses import dataclass

from autograder.assignment.folder import Assignment
from autograder.assignment.settings import ANSWERS_FILE
from autograder.intake.tree import File

# What browsers, file managers and Canvas add to a name that is already taken.
COPY_MARK = r"(?:[ _]?\(\d+\)|[- ]\d+|[- ]+copy(?: \d+)?|-[0-9a-f]{8}-[0-9a-f-]{27})*"
_HANDOUT_FILES = re.compile(r"(readme|licen[cs]e|requirements|conftest|setup)(\.\w+)?", re.I)


@dataclass(frozen=True)
class ExpectedFile:
    name: str
    template: bytes
    name_pattern: re.Pattern[str]
    # A definition of one of its functions, or a heading with one of its questions' ids.
    content_pattern: re.Pattern[bytes]

    @property
    def is_code(self) -> bool:
        return self.name != ANSWERS_FILE

    def is_named_by(self, file: File) -> bool:
        return bool(self.name_pattern.fullmatch(file.name))

    def may_be(self, file: File) -> bool:
        """Whether the file is of the right type to be this one under another name."""
        if self.is_code:
            return file.name.lower().endswith((".py", ".py.txt"))
        return file.suffix in (".md", ".markdown", ".txt")

    def is_untouched(self, content: bytes) -> bool:
        # Editors change line ends and final newlines, but hardly the rest of the length.
        return len(content) <= 2 * len(self.template) + 8 and tidy(content) == self.template


class Expected:
    """Covers every section, so that `--only` never changes how a file is matched."""

    def __init__(self, assignment: Assignment) -> None:
        settings = assignment.settings
        ids: dict[str, list[str]] = {}
        for id_, question in settings.questions.items():
            ids.setdefault(question.file, []).append(settings.function_of(id_))
        self.files = [_describe(name, ids[name], assignment) for name in ids]
        self.sections = set(settings.sections)
        self.provided = {name.lower() for name in settings.provided}

    def names(self, file: File) -> bool:
        return any(each.is_named_by(file) for each in self.files)

    def is_ours(self, file: File) -> bool:
        """Whether it came with the handout, and so says nothing of a student's work."""
        return file.name.lower() in self.provided or bool(_HANDOUT_FILES.fullmatch(file.name))


def tidy(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").strip()


def _describe(name: str, ids: list[str], assignment: Assignment) -> ExpectedFile:
    path = assignment.template / name
    template = tidy(path.read_bytes()) if path.is_file() else b""
    stem, _, suffix = name.rpartition(".")
    words = [id_.encode() for id_ in ids]
    if name == ANSWERS_FILE:
        endings, opening = r"(?:\.md|\.markdown|\.txt)+", rb"(?im)^#+ *"
    else:
        endings, opening = rf"(?:\.{suffix})+{COPY_MARK}(?:\.txt)?", rb"\bdef +"
        words += set(re.findall(rb"(?m)^def ([a-zA-Z]\w*)", template)) - {b"main"}
    return ExpectedFile(
        name,
        template,
        re.compile(rf"(?:copy of )?{re.escape(stem)}{COPY_MARK} ?{endings}", re.I),
        re.compile(opening + rb"(?:" + b"|".join(map(re.escape, words)) + rb")\b"),
    )
