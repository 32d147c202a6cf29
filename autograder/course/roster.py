"""The roster, and finding a student by whichever id staff have typed."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product, takewhile
from pathlib import Path

from msgspec.structs import replace

from autograder.course.records import Student
from autograder.course.sheet import Row, Sheet
from autograder.intake.downloads import letters

# In the order in which they stand for a student when no submission says otherwise.
ID_COLUMNS = {
    "student": ["student"],
    "email": ["email", "e mail", "email address"],
    "id": ["id"],
    "login": ["login", "login id", "sis login id", "username", "netid", "andrew id"],
    "sid": [
        *["sid", "student id", "sis user id", "student number"],
        *["id number", "orgdefinedid", "org defined id"],
    ],
    "canvas": ["canvas user id", "canvas id"],
    "moodle": ["identifier"],
    "brightspace": ["brightspace id"],
}
ID_SPELLINGS = {text: column for column, texts in ID_COLUMNS.items() for text in texts}
# Each platform counts for itself, so one of these may well equal someone else's student number.
PLATFORM_NUMBERS = ("canvas", "moodle", "brightspace")

_SPELLINGS = ID_SPELLINGS | {
    **dict.fromkeys(["name", "full name", "student name"], "name"),
    **dict.fromkeys(["first name", "firstname", "given name"], "first name"),
    **dict.fromkeys(["last name", "lastname", "family name", "surname"], "last name"),
    **dict.fromkeys(["group", "group name"], "group"),
    "section": "section",
    # Of Moodle's grading worksheet.
    "last modified submission": "submitted",
    "due date": "due",
    "status": "status",
}
_SUMMARY = re.compile(
    r"(?:grand |sub|class )?(?:total[se]?|summe|gesamt|somme|suma?"
    r"|average|mean|median|count|maximum|minimum)"
    r"(?: students| points)?\W*(?:\W\d+\W*(?:students)?)?|points possible",
    re.IGNORECASE,
)


class Roster:
    """A sheet of the class, which may be a platform's gradebook."""

    def __init__(self, path: Path) -> None:
        self.sheet = sheet = Sheet(path, _SPELLINGS, ID_COLUMNS)
        # For each student: the ids by their columns, and such as "name" and "group". None is empty.
        self.rows: list[dict[str, str]] = []
        # The same students as the sheet has them, with a gradebook's grades.
        self.cells: list[Row] = []
        # Canvas's row of the assignments' maxima.
        self.points_possible = Row(0, {})
        self.warnings: list[str] = []
        self._first_rows: dict[tuple[str, str], int] = {}
        self.is_canvas = _is_canvas(sheet)
        rows = list(sheet.rows())
        footer = [] if self.is_canvas else _footer(rows)
        for row in rows:
            if row in footer:
                self._skip(row, next(filter(None, row.cells.values())))
            elif not self.is_canvas:
                self._add(row, _known_cells(row))
            elif "Points Possible" in row.cells.values():
                self.points_possible = row
            elif known := _from_canvas(row):
                self._add(row, known)
        sheet.check()

    def _add(self, row: Row, known: dict[str, str]) -> None:
        if label := _summary_label(row, known):
            self._skip(row, label)
            return
        if not _ids(known):
            self.sheet.refuse(row.number, "this student has no id.")
        for column, id_ in _ids(known).items():
            first = self._first_rows.setdefault((column, _folded(id_)), row.number)
            if first < row.number:
                self.sheet.refuse(row.number, f"{id_} is already in row {first}.")
                break
        self.rows.append(known)
        self.cells.append(row)

    def _skip(self, row: Row, label: str) -> None:
        self.warnings.append(f"{self.sheet.path}, row {row.number}: {label!r} is no student.")

    def match(self, students: Iterable[Student]) -> dict[str, int]:
        """By student id, the number in `rows` of each student whom the roster lists."""
        return self._match(list(students))[0]

    def enrol(self, students: dict[str, Student]) -> tuple[dict[str, Student], list[str]]:
        """Everyone, with the roster's names and ids; and those whom it does not list."""
        numbers, columns = self._match(list(students.values()))
        # Canvas has one file for a group, under the group's name and one member's id.
        groups = {
            group: students[id_].attempts
            for id_, number in numbers.items()
            if (group := letters(self.rows[number].get("group", "")))
            and letters(students[id_].name) == group
        }
        everyone = dict(students)
        for id_, number in numbers.items():
            everyone[id_] = with_ids_of(students[id_], self.rows[number])
        for number in sorted(set(range(len(self.rows))) - set(numbers.values())):
            row = self.rows[number]
            own = [(column, row[column]) for column in columns if column in row]
            # Another student, whom the roster does not list, may go by the same number.
            id_ = next((id_ for _, id_ in own if id_ not in everyone), " ".join(own[0]))
            attempts = groups.get(letters(row.get("group", "")), ())
            everyone[id_] = with_ids_of(Student(id_, attempts=attempts), row)
        return everyone, [id_ for id_ in students if id_ not in numbers]

    def _match(self, students: list[Student]) -> tuple[dict[str, int], list[str]]:
        """Also gives the id columns, with the one that knows most of the class first."""
        columns = [name for name in ID_COLUMNS if any(name in row for row in self.rows)]
        indexes = {
            column: Index((row[column], n) for n, row in enumerate(self.rows) if column in row)
            for column in columns
        }
        kinds = {kind for student in students for kind in student.ids}
        known = {c: sum(indexes[c].find(each.id) is not None for each in students) for c in columns}
        columns.sort(key=lambda column: (-known[column], column not in kinds))

        def candidates(some: list[Student]) -> Iterator[tuple[Student, int | None]]:
            """The surest first."""
            for column, student in product(columns, some):
                yield student, indexes[column].find(student.ids.get(column, ""))
            for column, student in product(columns, some):
                # A platform's numbers under another heading show by fitting most of the class.
                fits = column not in PLATFORM_NUMBERS and 2 * known[column] > len(students)
                kind = platform_number(student)
                if not kind or (fits and kind not in indexes):
                    yield student, indexes[column].find(student.id)
            yield from self._by_name([each for each in some if "brightspace" in each.ids])

        numbers: dict[str, int] = {}
        taken: set[int] = set()
        for has_work in (True, False):
            for student, number in candidates(
                [s for s in students if bool(s.attempts) == has_work]
            ):
                if student.id not in numbers and number is not None and number not in taken:
                    numbers[student.id] = number
                    taken.add(number)
        return numbers, columns

    def _by_name(self, students: list[Student]) -> Iterator[tuple[Student, int]]:
        """Brightspace's download and its gradebook share no id. Namesakes are not matched."""
        if not students:
            return
        by_words: dict[tuple[str, ...], set[int]] = defaultdict(set)
        for number, row in enumerate(self.rows):
            # Some schools put a login or a student number beside the name.
            for id_ in ("", row.get("login", ""), row.get("sid", "")):
                if "brightspace" not in row and (words := _words(f"{row.get('name', '')} {id_}")):
                    by_words[words].add(number)
        uses = Counter(_words(each.name) for each in students)
        for student in students:
            words = _words(student.name)
            if len(by_words[words]) == uses[words] == 1:
                yield student, min(by_words[words])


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
            for kind in ("sid", *PLATFORM_NUMBERS)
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


def platform_number(student: Student) -> str:
    """The kind of the student's id, if it is one of PLATFORM_NUMBERS."""
    return next((kind for kind in PLATFORM_NUMBERS if student.ids.get(kind) == student.id), "")


def _known_cells(row: Row) -> dict[str, str]:
    known = {column: row[column] for column in (*ID_COLUMNS, "group")}
    known["name"] = row["name"] or f"{row['first name']} {row['last name']}".strip()
    for column in ("login", "sid"):  # Brightspace writes # before each.
        known[column] = row[column].removeprefix("#")
    known["moodle"] = row["moodle"].removeprefix("Participant").strip()
    if known["moodle"]:
        known |= {column: row[column] for column in ("submitted", "due", "status")}
    return {column: cell for column, cell in known.items() if cell}


def _is_canvas(sheet: Sheet) -> bool:
    """Whether `ID` is Canvas's. Columns may have been moved, and not all staff see SIS ids."""
    columns = sheet.columns
    starts = ["student", "id"], ["last name", "first name", "id"]
    is_in_order = any(columns[: len(start)] == start for start in starts)
    has_sis = any(cell.strip().upper().startswith("SIS ") for cell in sheet.header)
    return {"id", "section"} <= set(columns) and (is_in_order or has_sis)


def _from_canvas(row: Row) -> dict[str, str]:
    """In a Canvas gradebook `Student` is a name, and rows such as Manual Posting have no id."""
    name = row["student"] or row["name"] or f"{row['last name']}, {row['first name']}".strip(", ")
    if not row["id"] or name in ("Student, Test", "Test Student"):
        return {}
    renamed = {"student": "", "id": "", "name": name, "canvas": row["id"]}
    return _known_cells(Row(row.number, row.cells | renamed))


def _footer(rows: list[Row]) -> list[Row]:
    """The last rows, if each is only a phrase such as "Printed on 1 March", and no others are."""

    def is_phrase(row: Row) -> bool:
        known = list(_known_cells(row).values())
        return len(known) == 1 and " " in known[0] and bool(_ids(_known_cells(row)))

    footer = list(takewhile(is_phrase, reversed(rows)))
    above = rows[: len(rows) - len(footer)]
    return footer if footer and above and not any(map(is_phrase, above)) else []


def _summary_label(row: Row, known: dict[str, str]) -> str:
    """The word, such as Total, that makes a row a summary of the others."""
    if any("@" in id_ for id_ in _ids(known).values()):
        return ""
    cells = [*_ids(known).values(), known.get("name", "")]
    cells += [cell for cell in list(row.cells.values())[:1] if "total" in cell.lower()]
    return next(filter(_SUMMARY.fullmatch, cells), "")


def _ids(row: dict[str, str]) -> dict[str, str]:
    return {column: row[column] for column in ID_COLUMNS if column in row}


def with_ids_of(student: Student, row: dict[str, str]) -> Student:
    """Where the two disagree on a second id, the roster is believed: students mistype theirs."""
    ids = _ids(row)
    for kind, id_ in student.ids.items():
        if id_ == student.id or _keys(id_)[-1] == _keys(ids.get(kind, id_))[-1]:
            ids[kind] = id_
    return replace(student, name=row.get("name", student.name), ids=ids)


def _keys(id_: str) -> list[tuple[int, str]]:
    folded = _folded(id_)
    number = folded.removesuffix(".0")
    return list(enumerate([id_, folded, number.lstrip("0") if number.isdigit() else folded]))


def _folded(id_: str) -> str:
    return unicodedata.normalize("NFKC", id_).casefold().strip()


def _words(name: str) -> tuple[str, ...]:
    """The same for `Last, First` and `First Last`, with or without accents and apostrophes."""
    words = re.split(r"[\s,-]+", unicodedata.normalize("NFKD", name))
    return tuple(sorted(filter(None, map(letters, words))))
