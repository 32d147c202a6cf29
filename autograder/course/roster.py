"""The roster, and finding a student by whichever id staff have typed."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from autograder.course.ledger import Student
from autograder.course.sheet import Row, Sheet, plain_header

# In the order in which they stand for a student when no submission says otherwise.
ID_COLUMNS = {
    "student": ["student"],
    "email": ["email", "e mail", "email address"],
    "id": ["id"],
    "login": ["login", "login id", "sis login id", "username", "netid", "andrew id"],
    "sid": ["sid", "student id", "sis user id", "student number"],
    "canvas": ["canvas user id", "canvas id"],
}
ID_SPELLINGS = {text: column for column, texts in ID_COLUMNS.items() for text in texts}
_SPELLINGS = ID_SPELLINGS | {
    **dict.fromkeys(["name", "full name", "student name"], "name"),
    **dict.fromkeys(["first name", "given name"], "first name"),
    **dict.fromkeys(["last name", "family name", "surname"], "last name"),
    **dict.fromkeys(["group", "group name"], "group"),
    "section": "section",
}


@dataclass(frozen=True)
class Person:
    ids: dict[str, str]
    name: str
    group: str


class Roster:
    def __init__(self, path: Path) -> None:
        self.sheet = sheet = Sheet(path, _SPELLINGS, ID_COLUMNS)
        self.people: list[Person] = []
        is_canvas = sheet.columns[:2] == ["student", "id"] and "section" in sheet.columns
        first_rows: dict[tuple[str, str], int] = {}
        for row in sheet.rows():
            person = _from_canvas(row) if is_canvas else _person(row)
            if person is None:
                continue
            if not person.ids:
                sheet.refuse(row.number, "this student has no id.")
            for column, id_ in person.ids.items():
                if (
                    first := first_rows.setdefault((column, _folded(id_)), row.number)
                ) < row.number:
                    sheet.refuse(row.number, f"{id_} is already in row {first}.")
                    break
            self.people.append(person)
        sheet.check()

    def _match(self, students: Iterable[Student]) -> tuple[dict[str, Person], dict[str, Person]]:
        """By student id: the people who are among `students`, and those who are not."""
        students = list(students)
        columns = [name for name in ID_COLUMNS if any(name in each.ids for each in self.people)]
        indexes = {
            column: Index((p.ids[column], n) for n, p in enumerate(self.people) if column in p.ids)
            for column in columns
        }
        # The column that knows most of the class goes first, as a number may be in two columns.
        kinds = {kind for student in students for kind in student.ids}
        known = {c: sum(indexes[c].find(each.id) is not None for each in students) for c in columns}
        columns.sort(key=lambda column: (-known[column], column not in kinds))
        found: dict[str, Person] = {}
        absent = dict(enumerate(self.people))
        for is_by_kind, column in product([True, False], columns):
            for student in students:
                # A Canvas id that the roster lacks must not pass for someone's student number.
                if not is_by_kind and "canvas" in student.ids and "canvas" in indexes:
                    continue
                number = indexes[column].find(
                    student.ids.get(column, "") if is_by_kind else student.id
                )
                if student.id not in found and number is not None and number in absent:
                    found[student.id] = absent.pop(number)
        return found, {
            next(person.ids[name] for name in columns if name in person.ids): person
            for person in absent.values()
        }

    def enrol(self, students: dict[str, Student]) -> tuple[dict[str, Student], list[str]]:
        """Everyone, with the roster's names and ids; and those whom it does not list."""
        found, absent = self._match(students.values())
        # Canvas has one file for a group, under the group's name and one member's id.
        groups = {
            _letters(person.group): students[id_].attempts
            for id_, person in found.items()
            if person.group and _letters(students[id_].name) == _letters(person.group)
        }
        everyone = {
            id_: Student(id_, attempts=groups.get(_letters(person.group), ()))
            for id_, person in absent.items()
        } | students
        for id_, person in (absent | found).items():
            student = everyone[id_]
            ids = person.ids | student.ids
            everyone[id_] = replace(student, name=person.name or student.name, ids=ids)
        return everyone, [id_ for id_ in students if id_ not in found]


class Index:
    """Forgives letter case, and the zeros that a spreadsheet drops, where that is not ambiguous."""

    def __init__(self, entries: Iterable[tuple[str, int]]) -> None:
        self._meanings: dict[tuple[int, str], set[int]] = defaultdict(set)
        for id_, number in entries:
            for key in _keys(id_):
                self._meanings[key].add(number)

    def find(self, id_: str) -> int | None:
        for key in _keys(id_):
            if meanings := self._meanings.get(key):
                return min(meanings) if len(meanings) == 1 else None
        return None


class Directory:
    """Finds a student's id in grades.csv from that id, or from any other of theirs."""

    def __init__(self, students: Iterable[Student]) -> None:
        self._students = numbered = list(students)
        self._by_kind = {
            kind: Index((each.ids[kind], n) for n, each in enumerate(numbered) if kind in each.ids)
            for kind in ("sid", "canvas")
        }
        self._indexes = [
            Index((each.id, n) for n, each in enumerate(numbered)),
            Index((id_, n) for n, each in enumerate(numbered) for id_ in each.ids.values()),
        ]

    def find(self, id_: str, column: str = "") -> str | None:
        """`column` tells one person's student number from another's Canvas id."""
        own = [self._by_kind[column]] if column in self._by_kind else []
        numbers = (index.find(id_) for index in own + self._indexes)
        return next((self._students[n].id for n in numbers if n is not None), None)


def _person(row: Row) -> Person:
    name = row["name"] or f"{row['first name']} {row['last name']}".strip()
    ids = {column: row[column] for column in ID_COLUMNS if row[column]}
    return Person(ids, name, row["group"])


def _from_canvas(row: Row) -> Person | None:
    """In a Canvas gradebook `Student` is a name, and rows such as Points Possible have no id."""
    if not row["id"] or row["student"] in ("Student, Test", "Test Student"):
        return None
    renamed = {"student": "", "id": "", "name": row["student"], "canvas": row["id"]}
    return _person(Row(row.number, row.cells | renamed))


def _keys(id_: str) -> list[tuple[int, str]]:
    folded = _folded(id_)
    return list(enumerate([id_, folded, folded.lstrip("0") if folded.isdigit() else folded]))


def _folded(id_: str) -> str:
    return unicodedata.normalize("NFKC", id_).casefold().strip()


def _letters(name: str) -> str:
    return plain_header(name).replace(" ", "")
