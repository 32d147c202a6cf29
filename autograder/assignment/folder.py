"""Finds an assignment's folder, and knows what lies where in it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from autograder.assignment.parsing import read_settings
from autograder.assignment.settings import ANSWERS_FILE, Question, Section, Settings
from autograder.errors import StaffError

ENGINE = Path(__file__).resolve().parents[1]
SETTINGS_FILE = "grading.yaml"
REFERENCE = "reference"
TEMPLATE = "student_template"
CHECKS = "checks"  # What a handout has in place of reference/.


@dataclass(frozen=True)
class Assignment:
    root: Path
    settings: Settings
    only: tuple[str, ...] = ()

    @classmethod
    def load(cls, root: Path, only: Sequence[str] = ()) -> "Assignment":
        if not (root / SETTINGS_FILE).is_file():
            raise StaffError(f"{root} is not an assignment: it has no {SETTINGS_FILE}.")
        assignment = cls(root.resolve(), read_settings(root / SETTINGS_FILE), tuple(only))
        known = assignment.settings.sections
        for name in only:
            if name not in known:
                raise StaffError(f"There is no section {name!r}. Choose from: {', '.join(known)}.")
        for folder in (assignment.package / "graders", assignment.template):
            if not folder.is_dir():
                raise StaffError(f"The assignment lacks the folder {folder}.")
        for name in assignment.settings.provided:
            if not (name.endswith(".py") and (assignment.template / name).is_file()):
                raise StaffError(f"`provided` lists {name}: no such module in {TEMPLATE}/.")
        prepare = assignment.settings.prepare
        if prepare and not (assignment.package / prepare).is_file():
            raise StaffError(f"`prepare` names {prepare}: no such module in {REFERENCE}/.")
        if assignment.settings.seed is None and not assignment.is_handout:
            raise StaffError(f"{root / SETTINGS_FILE} needs a `seed`: any secret whole number.")
        return assignment

    @cached_property
    def is_handout(self) -> bool:
        return (self.root / CHECKS).is_dir() and not (self.root / REFERENCE).is_dir()

    @property
    def package(self) -> Path:
        """The Python package that holds the graders."""
        return self.root / (CHECKS if self.is_handout else REFERENCE)

    @property
    def template(self) -> Path:
        return (self.package if self.is_handout else self.root) / TEMPLATE

    @cached_property
    def sections(self) -> dict[str, Section]:
        """The sections that this run covers."""
        sections = self.settings.sections
        return {name: sections[name] for name in sections if not self.only or name in self.only}

    @cached_property
    def questions(self) -> dict[str, Question]:
        """The questions that this run covers, by id."""
        return msgspec.structs.replace(self.settings, sections=self.sections).questions

    @cached_property
    def expected_files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(question.file for question in self.questions.values()))

    @cached_property
    def provided_sources(self) -> dict[str, str]:
        """The staff's modules that student code imports, by module name."""
        names = self.settings.provided
        return {name.removesuffix(".py"): _text_or_nothing(self.template / name) for name in names}

    @cached_property
    def prepare_source(self) -> str:
        return _text_or_nothing(self.package / self.settings.prepare)

    @cached_property
    def answers_template(self) -> str:
        return _text_or_nothing(self.template / ANSWERS_FILE)

    @cached_property
    def model_answers(self) -> str:
        return _text_or_nothing(self.package / ANSWERS_FILE)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with all that decides a question's credit; not with weights or deadlines."""
        settings = self.settings
        questions = {
            name: (each.file, each.function, each.is_for_staff, each.depends_on, each.shares)
            for name, each in settings.questions.items()
        }
        sandbox = settings.packages, settings.provided, settings.prepare, settings.limits
        rules = questions, sandbox, settings.seed, settings.salvage
        digest = hashlib.sha256(repr(rules).encode())
        for folder in (self.package, self.template, ENGINE):
            for path in files_under(folder):
                content = hashlib.sha256(path.read_bytes()).hexdigest()
                digest.update(f"{path.relative_to(folder)} {content}".encode())
        return digest.hexdigest()


def files_under(folder: Path) -> Iterator[Path]:
    """A folder's files in a fixed order, without caches and editors' hidden files."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        yield from files_under(path) if path.is_dir() else [path]


def bundled_root() -> Path:
    for root in (ENGINE / "bundled", ENGINE.parent):
        if (root / SETTINGS_FILE).is_file():
            return root
    raise StaffError(
        f"There is no {SETTINGS_FILE} here, and this copy of autograder has no bundled assignment. "
        "Run the command in the assignment's folder, or pass --assignment DIR."
    )


def _text_or_nothing(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
