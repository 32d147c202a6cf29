"""How to know the files that an assignment asks for, by name or by content."""

import codecs
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from autograder import notebooks
from autograder.assignment.folder import SETTINGS_FILE, Assignment, contents
from autograder.assignment.settings import ANSWERS_FILE
from autograder.intake.answers import Traces, tex_template, traces_in
from autograder.intake.tree import File
from autograder.model import Submission

# What browsers, file managers and Canvas add to a name that is already taken.
COPY_MARK = r"(?:[ _]?\(\d+\)|[- ]\d+|[- ]+copy(?: \d+)?|-[0-9a-f]{8}-[0-9a-f-]{27})*"
PEEK_BYTES = 2**20
_WRITTEN_WORK = ("answer", "answers", "written", "writeup", "proofs")
_HANDOUT_FILES = re.compile(
    r"(readme|licen[cs]e|requirements)(\.(md|txt|rst))?|(conftest|setup)\.(py|cfg|sh)|pytest\.ini"
    rf"|{re.escape(SETTINGS_FILE)}|ml_autograder-.*\.whl",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(
    r".*\.(pdf|docx?|odt|rtf|pages|html?|pptx?|one|xps|djvu|e?ps|goodnotes|note|webloc|url|gdoc"
    r"|jpe?g|png|hei[cf]|gif|bmp|tiff?|webp|svg)",
    re.IGNORECASE,
)
_WRITE_UP = re.compile(r".*\.(md|markdown|tex|ipynb|lyx|typ|rmd|qmd|org|rst)", re.IGNORECASE)


@dataclass(frozen=True)
class ExpectedFile:
    name: str
    # Its questions' ids or, for code, the module's names that they are about.
    asked: tuple[str, ...]
    template: bytes
    name_pattern: re.Pattern[str]
    # A definition of one of its functions, or a heading with one of its questions' ids.
    content_pattern: re.Pattern[bytes]

    @cached_property
    def base_name(self) -> str:
        return self.name.rpartition("/")[2]

    @cached_property
    def stem(self) -> str:
        return self.base_name.rpartition(".")[0]

    @cached_property
    def is_code(self) -> bool:
        return self.name != ANSWERS_FILE

    @cached_property
    def is_notebook(self) -> bool:
        return self.name.endswith(notebooks.SUFFIX)

    @cached_property
    def package(self) -> tuple[str, ...]:
        """The folders of a name such as `models/tree.py`."""
        return tuple(self.name.split("/")[:-1])

    def is_named_by(self, file: File) -> bool:
        return bool(self.name_pattern.fullmatch(file.name))

    def is_hinted_by(self, file: File) -> bool:
        """Whether a name such as written.py or kernel_matrix.csv is about this file's questions."""
        stem = file.stem.lower()
        return not self._topics.isdisjoint([stem, *re.split(r"[ ._-]", stem)])

    @cached_property
    def _topics(self) -> set[str]:
        if self.is_code:
            return {self.stem.lower()}
        return {*_WRITTEN_WORK, *(id_.partition(".")[0].lower() for id_ in self.asked)}

    def may_be(self, file: File) -> bool:
        """Whether the file is of the right type to be this one under another name."""
        if self.is_notebook:
            return file.suffix == notebooks.SUFFIX
        if self.is_code:
            return file.name.lower().endswith((".py", ".py.txt"))
        return file.suffix in (".md", ".markdown", ".txt")

    @cached_property
    def given_code(self) -> bytes:
        is_module = not (self.is_notebook and self.template)
        return self.template if is_module else notebooks.as_module(self.template, self.name)

    def is_untouched(self, content: bytes) -> bool:
        if self.is_notebook:
            return _cells(content) == _cells(self.template)
        # Editors change line ends and final newlines, but hardly the rest of the length.
        if len(content) > 2 * len(self.template) + 8:
            return False
        if self.is_code and len(content) < len(self.template):
            return False
        return (
            tidy(content) == self.template
            if self.is_code
            else _adds_nothing(content, self.template)
        )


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
        self.assignment = assignment
        stems = "|".join(re.escape(each.stem) for each in self.files)
        other_forms = rf"(?:copy of )?(?:{stems}){COPY_MARK}\.(?:tex|ipynb)"
        own_forms = (each.name_pattern.pattern for each in self.files)
        self._names = re.compile("|".join([*own_forms, other_forms]), re.I)

    def names(self, file: File) -> bool:
        """Whether its name is an expected one, or that of the same work in LaTeX or a notebook."""
        return bool(self._names.fullmatch(file.name))

    def stands_for(self, file: File, wanted: ExpectedFile) -> bool:
        """By its name or, if that is no expected one, by its type."""
        if not self.names(file):
            return wanted.may_be(file)
        as_asked = file.stem + PurePosixPath(wanted.name).suffix
        return wanted.is_named_by(file) or bool(wanted.name_pattern.fullmatch(as_asked))

    @cached_property
    def parts(self) -> set[str]:
        """What the template's own files and folders are called. No student is."""
        paths = [*self._originals, *(each.name for each in self.files)]
        return {PurePosixPath(part).stem for path in paths for part in path.split("/")}

    def holds_work(self, file: File) -> bool:
        kinds = [each for each in self.files if each.may_be(file) or file.suffix == ".ipynb"]
        return any(each.content_pattern.search(file.read(PEEK_BYTES)) for each in kinds)

    def is_met_by(self, submission: Submission) -> bool:
        """Whether it has any of the functions or headings that are asked for."""
        files = submission.files
        return any(each.content_pattern.search(files.get(each.name, b"")) for each in self.files)

    def prints_other_work(self, script: bytes) -> bool:
        """Whether it prints, but uses none of the graded code, and so may work out an answer."""
        asked = (name.encode() for each in self.files if each.is_code for name in each.asked)
        return b"print(" in script and not any(name in script for name in asked)

    def added_to(self, file: File) -> bytes:
        """Its lines that the handout's file of that name lacks."""
        given = set(map(bytes.strip, self._originals.get(file.name, b"").splitlines()))
        lines = file.read(PEEK_BYTES).splitlines()
        return b"\n".join(line for line in lines if line.strip() not in given)

    def is_ours(self, file: File) -> bool:
        """Whether it has the name of a file that comes with the handout and is never graded."""
        return file.name.lower() in self.provided or bool(_HANDOUT_FILES.fullmatch(file.name))

    def has_other_use(self, path: str, wanted: ExpectedFile) -> bool:
        """Whether it is another file of the template, which is no version of `wanted`."""
        others = [
            f"/{each}" for each in self._originals if not f"/{wanted.name}".endswith(f"/{each}")
        ]
        name = f"/{path.rpartition('/')[2]}"
        if name == f"/{wanted.base_name}":
            return any(f"/{path}".endswith(each) for each in others)
        return any(each.endswith(name) for each in others)  # An upload may have lost its folder.

    def is_unchanged(self, file: File, content: bytes) -> bool:
        """Whether it is a file of the handout, under any name, with no work added."""
        if file.name.lower().startswith("readme"):
            return _adds_nothing(content, self._originals.get(file.name, b""))
        if any(each.is_named_by(file) and each.is_untouched(content) for each in self.files):
            return True
        if file.suffix == ".tex" and tidy(content) == self._tex:
            return True
        return tidy(content) in self._originals.values()

    def is_too_large_to_be_ours(self, file: File) -> bool:
        """So a scan or a data set need not be read to know that it is the student's own."""
        return file.size > self._largest and file.suffix not in (notebooks.SUFFIX, ".tex")

    def version(self, submission: Submission, name: str) -> str:
        """Changes when the work on one expected file does, but not with line ends."""
        rivals = [each for each in self.files if each.name != name]
        is_open = name in submission.doubts or name in submission.doubts_if_blank

        def is_behind(path: str) -> bool:
            if any(each.name == path for each in rivals):
                return False
            return path == name or is_open or is_prose(path) == (name == ANSWERS_FILE)

        work = [
            (path, hashlib.sha256(tidy(content)).hexdigest())
            for path, content in sorted(submission.files.items())
            if is_behind(path)
        ]
        # These name a file that was left out, with its size.
        doubts = submission.doubts.get(name), submission.doubts_if_blank.get(name)
        unseen = doubts if submission.left_out or not work else None
        return hashlib.sha256(repr((work, unseen)).encode()).hexdigest()

    @cached_property
    def _originals(self) -> dict[str, bytes]:
        return {name: tidy(each) for name, each in contents(self.assignment.template).items()}

    @cached_property
    def traces(self) -> Traces:
        return traces_in(self.assignment)

    @cached_property
    def _largest(self) -> int:
        """With room for other line ends."""
        return 2 * max(map(len, self._originals.values()), default=0) + 100

    @cached_property
    def _tex(self) -> bytes:
        return tidy(tex_template(self.assignment).encode())


def is_document(name: str) -> bool:
    """Whether it is a document or a picture, which only a person can read."""
    return bool(_DOCUMENT.fullmatch(name))


def is_prose(name: str) -> bool:
    return is_document(name) or bool(_WRITE_UP.fullmatch(name))


def tidy(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").strip()


def _cells(content: bytes) -> list[notebooks.Cell] | bytes:
    try:
        return notebooks.read_cells("", content)
    except notebooks.InvalidNotebook:
        return content


def _adds_nothing(content: bytes, original: bytes) -> bool:
    """Whether the text is the original, or an earlier edition that lacks some of its lines."""
    lines = iter(map(bytes.strip, original.splitlines()))
    return all(line in lines for line in map(bytes.strip, tidy(content).splitlines()) if line)


def _describe(name: str, ids: list[str], assignment: Assignment) -> ExpectedFile:
    path = assignment.template / name
    template = tidy(path.read_bytes()) if path.is_file() else b""
    stem, _, suffix = name.rpartition("/")[2].rpartition(".")
    # For code, `Tree.predict` is known by its class.
    asked = tuple(id_ if name == ANSWERS_FILE else id_.partition(".")[0] for id_ in ids)
    words = [each.encode() for each in asked]
    if name == ANSWERS_FILE:
        endings, opening = r"(?:\.md|\.markdown|\.txt)+", rb"(?im)^#+ *"
    else:
        endings, opening = (
            rf"(?:\.{suffix})+{COPY_MARK}(?:\.txt)?",
            rb"(?:def(?<!\wdef)|class(?<!\wclass)) +",
        )
        words += set(re.findall(rb"(?m)^def ([a-zA-Z]\w*)", template)) - {b"main"}
    # A download may have a plus or the like where the name has a space.
    spaced = "(?:[ +_-]|%20)?".join(map(re.escape, stem.split(" ")))
    return ExpectedFile(
        name,
        asked,
        template,
        re.compile(rf"(?:copy of )?{spaced}{COPY_MARK} ?{endings}", re.I),
        re.compile(opening + rb"(?:" + b"|".join(map(re.escape, words)) + rb")\b"),
    )
