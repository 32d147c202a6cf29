"""Finds an assignment's folder, and knows what lies where in it."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec

from autograder.assignment.parsing import dump_settings, read_settings
from autograder.assignment.settings import ANSWERS_FILE, Question, Section, Settings
from autograder.errors import StaffError
from autograder.notebooks import markdown_of, read_cells

ENGINE = Path(__file__).resolve().parents[1]
_BUNDLED = ENGINE / "bundled", ENGINE.parent  # In a wheel, and in a checkout.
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
        settings = read_settings(root / SETTINGS_FILE)
        assignment = cls(root.resolve(), settings, tuple(only) or settings.only)
        known = settings.sections
        for name in assignment.only:
            if name not in known:
                raise StaffError(f"There is no section {name!r}. Choose from: {', '.join(known)}.")
        for folder in (assignment.package / "graders", assignment.template):
            if not folder.is_dir():
                raise StaffError(f"The assignment lacks the folder {folder}.")
        for name in settings.provided:
            if not (assignment.template / name).exists():
                raise StaffError(f"`provided` lists {name}: no such file in {TEMPLATE}/.")
        prepare = settings.prepare
        if prepare and not (assignment.package / prepare).is_file():
            raise StaffError(f"`prepare` names {prepare}: no such module in {REFERENCE}/.")
        if settings.seed is None and not assignment.is_handout:
            raise StaffError(f"{root / SETTINGS_FILE} needs a `seed`: any secret whole number.")
        return assignment

    @cached_property
    def is_handout(self) -> bool:
        return (self.root / CHECKS).is_dir() and not (self.root / REFERENCE).is_dir()

    @property
    def own_folder(self) -> str:
        """Where it is, unless it is the bundled one."""
        return "" if self.root in _BUNDLED else str(self.root)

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
        return {id_: self.settings.questions[id_] for id_ in self.settings.ids_in(self.sections)}

    @cached_property
    def expected_files(self) -> tuple[str, ...]:
        """What students hand in."""
        files = (
            each.file if each.is_code else self.answers_file for each in self.questions.values()
        )
        return tuple(dict.fromkeys(files))

    @cached_property
    def answers_file(self) -> str:
        """Where the template asks the written questions: answers.md, or else its notebook."""
        if (self.template / ANSWERS_FILE).exists():
            return ANSWERS_FILE
        files = (each.file for each in self.settings.questions.values())
        return next((name for name in files if name.endswith(".ipynb")), ANSWERS_FILE)

    def sections_of_first_module(self) -> tuple[str, ...]:
        """The sections that the first file of code answers on its own."""
        first = next((each.file for each in self.questions.values() if each.is_code), None)
        return tuple(
            name
            for name, section in self.sections.items()
            if all(question.file == first for question in section.questions.values())
        )

    @cached_property
    def provided_sources(self) -> dict[str, str]:
        """The staff's modules that student code imports, by module name."""
        names = [name for name in self.settings.provided if _is_top_module(name)]
        return {name.removesuffix(".py"): _text_or_nothing(self.template / name) for name in names}

    @cached_property
    def provided_data(self) -> dict[str, bytes]:
        """The other provided files, and those of provided folders, by path."""
        found: dict[str, bytes] = {}
        for name in self.settings.provided:
            if (path := self.template / name).is_dir():
                found |= contents(path, f"{name.rstrip('/')}/")
            elif not _is_top_module(name):
                found[name] = path.read_bytes()
        return found

    @cached_property
    def prepare_source(self) -> str:
        return _text_or_nothing(self.package / self.settings.prepare)

    @cached_property
    def answers_template(self) -> str:
        return _markdown_in(self.template / self.answers_file)

    @cached_property
    def model_answers(self) -> str:
        return _markdown_in(self.package / self.answers_file)

    def files(self, prefix: str = "") -> dict[str, bytes]:
        """A copy of the whole assignment, narrowed to this run's sections."""
        settings = dump_settings(msgspec.structs.replace(self.settings, only=self.only))
        return {
            prefix + SETTINGS_FILE: settings.encode(),
            **contents(self.package, f"{prefix}{REFERENCE}/"),
            **contents(self.template, f"{prefix}{TEMPLATE}/"),
        }

    @cached_property
    def digest(self) -> str:
        """Changes with all of the assignment that decides credit; not with weights or deadlines."""
        settings = self.settings
        questions = {
            name: (each.file, each.function, each.is_for_staff, each.depends_on, each.shares)
            for name, each in settings.questions.items()
        }
        sandbox = settings.packages, settings.provided, settings.prepare, settings.limits
        rules = questions, sandbox, str(settings.seed), settings.salvage
        return _digest([rules, contents(self.package), contents(self.template)])

    @cached_property
    def fingerprint(self) -> str:
        """A stored result holds for as long as this does."""
        return _digest([self.digest, engine_digest()])


@cache
def engine_files() -> dict[str, bytes]:
    """The package without the assignments that it carries."""
    return contents(ENGINE, leave_out=("bundled", "blank"))


def engine_digest() -> str:
    return _digest(engine_files())


def contents(folder: Path, prefix: str = "", leave_out: Collection[str] = ()) -> dict[str, bytes]:
    """A folder's files by POSIX path, in a fixed order, without caches and hidden files."""
    found: dict[str, bytes] = {}
    for path in sorted(folder.iterdir()):
        if not (path.name.startswith(".") or path.name in ("__pycache__", *leave_out)):
            name = prefix + path.name
            found |= contents(path, f"{name}/") if path.is_dir() else {name: path.read_bytes()}
    return found


def write_contents(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value, enc_hook=str)).hexdigest()


def bundled_root() -> Path:
    for root in _BUNDLED:
        if (root / SETTINGS_FILE).is_file():
            return root
    raise StaffError(
        f"There is no {SETTINGS_FILE} here, and this copy of autograder has no bundled assignment. "
        "Run the command in the assignment's folder, or pass --assignment DIR."
    )


def _is_top_module(name: str) -> bool:
    return name.endswith(".py") and "/" not in name


def _markdown_in(path: Path) -> str:
    if path.suffix != ".ipynb" or not path.is_file():
        return _text_or_nothing(path)
    return markdown_of(read_cells(path.name, path.read_bytes()))


def _text_or_nothing(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""
