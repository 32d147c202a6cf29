"""What the store keeps, besides files and results."""

import hashlib
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from autograder.assignment.folder import Assignment, bundled_root
from autograder.assignment.rubric import Criterion
from autograder.assignment.settings import Question, Settings
from autograder.assignment.times import Moment

# Stands where a question's id would, in a mark that says how late the work was. No id has a space.
HOURS_LATE = "hours late"
# Stands for the marker of a row in marks.csv that names none.
UNNAMED_MARKER = "marks.csv"

T = TypeVar("T")


class StoredAttempt(Struct, frozen=True, omit_defaults=True):
    label: str
    # Finds its files and its results. Attempts with the same files share it.
    key: str
    # By expected file: hashes that change when a mark on that file may no longer hold.
    versions: dict[str, tuple[str, ...]]
    notes: tuple[str, ...] = ()
    submitted_at: float | None = None
    may_be_late: bool = False
    # The time in a Moodle worksheet that is older than these files.
    outdated_time: float | None = None
    # The same for the members of a group.
    group: str = ""
    # Where it was downloaded from, and under which names.
    platform: str = ""
    download_names: tuple[str, ...] = ()
    # A hash of the files alone, however they were matched. Format 1 has none.
    content: str = ""
    # Whether a PDF or the like may hold written answers.
    has_documents: bool = False
    # By question: the versions that this same answer had under an earlier engine.
    former: dict[str, tuple[str, ...]] = {}


class Student(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str = ""
    # Other ids, by kind, such as "email", "sid", "login" or "canvas".
    ids: dict[str, str] = {}
    # The folder or file that their work came from.
    source: str = ""
    # Oldest first. An attempt with nothing in it is left out.
    attempts: tuple[StoredAttempt, ...] = ()


class Snapshot(Struct, frozen=True):
    """The assignment as the last run saw it."""

    # Without the seed.
    settings: Settings
    # Every section that any run into this folder has covered.
    sections: tuple[str, ...]
    # The assignment's folder, unless it is the bundled one.
    assignment: str = ""
    # Hashes of the staff's files and of autograder itself. Format 1 has neither.
    graders: str = ""
    engine: str = ""

    @property
    def home(self) -> Path:
        return Path(self.assignment) if self.assignment else bundled_root()

    @property
    def questions(self) -> dict[str, Question]:
        return {id_: self.settings.questions[id_] for id_ in self.settings.ids_in(self.sections)}

    def applied_to(self, assignment: Assignment) -> Assignment:
        """The assignment's files, with these settings and sections."""
        settings = msgspec.structs.replace(self.settings, seed=assignment.settings.seed)
        is_whole = len(self.sections) == len(settings.sections)
        return Assignment(assignment.root, settings, () if is_whole else self.sections)


class RubricItem(Struct, frozen=True, omit_defaults=True):
    question: str
    text: str
    points: Fraction
    is_cap: bool = False
    # As grading.yaml last had it, unless a marker added the item.
    source: Criterion | None = None
    # It is no longer offered, but counts for those who have it.
    is_dropped: bool = False

    @property
    def earns(self) -> bool:
        return self.points >= 0 and not self.is_cap

    @property
    def criterion(self) -> Criterion:
        return Criterion(self.text, self.points, self.is_cap)


class Award(Struct, frozen=True, omit_defaults=True):
    """Points, plus whatever the rubric items are worth today. With neither, it withdraws a mark."""

    points: Fraction | None = None
    items: tuple[int, ...] = ()
    # The maximum that the marker saw.
    out_of: Fraction | None = None
    # A doubt that came in with the mark, such as "The answer changed".
    flag: str = ""


class Entry(Struct, frozen=True, omit_defaults=True):
    """A line in the log of marks. A part that is None is left as it was."""

    student: str
    question: str
    # Of the answer that the marker saw.
    versions: frozenset[str]
    marker: str
    # The number of the last entry that the marker had seen. Nothing later is replaced.
    after: int
    award: Award | None = None
    comment: str | None = None
    # The columns that staff have added to marks.csv.
    columns: dict[str, str] | None = None
    # The number of an entry that is to count as never made. Such an entry has no other part.
    undoes: int = 0
    # Both are filled in by the store.
    at: float = 0
    number: int = 0

    @property
    def is_empty(self) -> bool:
        return self.award is None and self.comment is None and self.columns is None


def digest_of(*parts: object) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()[:32]


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def decode(record: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(record, type=kind, dec_hook=decode_text)


def decode_text(kind: type, text: Any) -> object:
    """The `dec_hook` for what `encode` writes as text."""
    return Moment.parse(text) if kind is Moment else _fraction(text)


encode = msgspec.json.Encoder(enc_hook=str).encode
_fraction = lru_cache(maxsize=1024)(Fraction)
