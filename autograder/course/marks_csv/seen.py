"""The `seen` cell, which records what a row was written with.

With it any copy of the sheet, however old, tells just what its own marker did.
"""

import re
import zlib
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from autograder.course.marks import mark_cell
from autograder.course.records import digest_of
from autograder.course.store import Store
from autograder.reports.sheets import as_text

COLUMNS = ["student", "question", "mark", "comment", "max", "auto", "flag", "why", "attempt"]
COLUMNS += ["answer", "seen"]
STUDENT_TAG, QUESTION_TAG = 8, 6

# Format 1 ends before the first slash.
_SEEN = re.compile(
    r"v([0-9a-f]{8})([0-9a-f]{6})((?:-[0-9a-f]+)+)"
    r"(?:/(\d{1,12}\.[0-9a-f]*)/([0-9a-f]*(?:\.[0-9a-f]*){3})/([a-z]*))?"
)


class Checksums(NamedTuple):
    """Of the cells that staff may edit. An empty cell has an empty one."""

    mark: str = ""
    comment: str = ""
    columns: str = ""
    flag: str = ""

    @classmethod
    def of(
        cls, points: Fraction | None, comment: str, columns: Mapping[str, str], flag: str
    ) -> "Checksums":
        own = "\n".join(f"{name}\t{columns[name]}" for name in sorted(columns))
        return cls(*map(_checksum, (mark_cell(points), comment, own, flag)))


class Seen(NamedTuple):
    # Tags, which survive what a spreadsheet does to an id.
    student: str
    question: str
    versions: frozenset[str]
    # How far the log of marks went.
    position: str | None
    checksums: Checksums | None
    # The first letter of each sheet, roster or extensions, that the results folder had.
    sheets: str

    @classmethod
    def parse(cls, cell: str) -> "Seen | None":
        if not (match := _SEEN.fullmatch(cell)):
            return None
        student, question, versions, position, sums, sheets = match.groups()
        checksums = Checksums(*sums.split(".")) if sums else None
        found = frozenset(versions.split("-")[1:])
        return cls(student, question, found, position, checksums, sheets or "")

    def cell(self) -> str:
        versions, sums = "-".join(sorted(self.versions)), ".".join(self.checksums or ())
        return f"v{self.student}{self.question}-{versions}/{self.position}/{sums}/{self.sheets}"


@lru_cache(maxsize=10_000)
def tag_of(id_: str, length: int) -> str:
    return digest_of(id_)[:length]


def position_of(number: int, store: Store) -> str:
    """The entry's time is in it, since another folder's log has the same numbers."""
    entry = store.entry(number)
    return f"{number}.{digest_of(entry.at if entry else None)[:8]}"


def number_at(position: str | None, store: Store) -> int | None:
    """None if it is no position in this store's log."""
    if position is None:
        return None
    number = int(position.partition(".")[0])
    return number if position == position_of(number, store) else None


def _checksum(cell: str) -> str:
    return cell and f"{zlib.crc32(as_text(cell).strip().encode()):x}"
