"""Turns the cells that staff have changed in marks.csv into entries in the log."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.assignment.late import Penalty
from autograder.course.folder import EXTENSIONS, ROSTER, ResultsFolder, hash_of_file
from autograder.course.marks import SINCE, mark_cell
from autograder.course.marks_csv.seen import (
    COLUMNS,
    QUESTION_TAG,
    STUDENT_TAG,
    Checksums,
    Seen,
    number_at,
    tag_of,
)
from autograder.course.records import HOURS_LATE, UNNAMED_MARKER, Award, Entry, Student
from autograder.course.scores import Gradebook
from autograder.course.sheet import Row, Sheet, number_in
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.intake.listing import listed
from autograder.model import Mark, shown

_SPELLINGS = {column: column for column in COLUMNS} | {"points": "mark", "comments": "comment"}
_FLAGGED_MARK = re.compile(r"marked (\S+)\.")
_NO_AWARD = Award()


@dataclass(frozen=True)
class FilledRow:
    number: int
    # With all the cells that staff may edit. A row that they added has no versions yet.
    entry: Entry
    # What the row was written with, and what it has now.
    seen: Seen | None = None
    checksums: Checksums | None = None


def has_edits(folder: ResultsFolder, store: Store) -> bool:
    """Whether marks.csv is other than it was last written or read."""
    content = hash_of_file(folder.marks)
    return content is not None and content not in store.stamp(folder.marks.name)


def read_marks_in(
    folder: ResultsFolder, book: Gradebook, last_seen: Mapping[str, Student]
) -> list[str]:
    """Gives warnings. A row that staff added is about the attempts in `last_seen`."""
    if not has_edits(folder, book.store):
        return []
    content = hash_of_file(folder.marks)
    sheet = MarksSheet(folder.marks, book)
    edits, warnings = sheet.edits(book)
    if not folder.kept(EXTENSIONS) and sheet.may_lack_extensions(folder, book):
        raise StaffError(
            f"{folder.marks} comes from another results folder, whose extensions it does not "
            "carry, and some of this work is late. Run `grade` with that folder's extensions.csv "
            "as --extensions. If it had none, give a sheet with only the line `student,hours`."
        )
    with book.store.transaction():
        for entry in edits:
            book.set_mark(with_versions(entry, book, last_seen))
        note_as_read(folder, book.store, content)
    return warnings


def note_as_read(folder: ResultsFolder, store: Store, content: str | None) -> None:
    """Unlike the stamp of a sheet that we wrote, this one leaves it due to be written afresh."""
    store.set_stamps({folder.marks.name: f"read {content}"})


def with_versions(entry: Entry, book: Gradebook, last_seen: Mapping[str, Student]) -> Entry:
    if entry.versions:
        return entry
    student = last_seen.get(entry.student) or book.students[entry.student]
    versions = (book.versions(each, entry.question) for each in book.graded(student, (), {}))
    return replace(entry, versions=frozenset().union(*versions))


class MarksSheet:
    """A copy of marks.csv. With no gradebook, only the rows that we wrote can be read."""

    def __init__(self, path: Path, book: Gradebook | None) -> None:
        self._sheet = sheet = Sheet(path, _SPELLINGS, ["mark"])
        for column in ("student", "question"):
            if column not in sheet.columns:
                raise StaffError(f"{path} has no column `{column}`.")
        self._own_columns = [name for name in sheet.columns if name not in COLUMNS]
        ids = [*book.settings.questions, HOURS_LATE] if book else []
        by_case = {question.casefold(): question for question in ids}
        self._questions = _Ids(
            "question", ids, lambda id_: by_case.get(id_.casefold()), QUESTION_TAG
        )
        find: Callable[[str], str | None] = book.directory.find if book else lambda _: None
        self._students = _Ids("student", book.students if book else (), find, STUDENT_TAG)
        # Of the rows that we wrote. None stands for format 1.
        self._positions: set[str | None] = set()
        # Those of the roster and the extensions that its results folder had.
        self.written_beside: set[str] = set()
        self.rows = self._filled_rows()

    def check(self) -> None:
        self._sheet.check()

    def may_lack_extensions(self, folder: ResultsFolder, book: Gradebook) -> bool:
        """Format 1 does not say whether its folder had any, so it may have."""
        is_foreign = all(number_at(each, book.store) is None for each in self._positions)
        is_format_1 = None in self._positions and not folder.ledger.exists()
        if not (is_format_1 or (is_foreign and EXTENSIONS in self.written_beside)):
            return False
        hours = (row.entry.award for row in self.rows if row.entry.question == HOURS_LATE)
        return any(award and award.points for award in hours) or any(
            book.deadlines.penalty(student.id, attempt, Mark()) != Penalty()
            for student in book.students.values()
            for attempt in student.attempts
        )

    def edits(self, book: Gradebook) -> tuple[list[Entry], list[str]]:
        """What the store does not have yet, and warnings."""
        numbers = {each: number_at(each, book.store) for each in self._positions}
        newest = max((each for each in numbers.values() if each is not None), default=None)
        log = book.store.all_entries()
        edits, outdated = [], []
        for row in self.rows:
            after = numbers[row.seen.position] if row.seen else newest
            if (typed := self._typed(row, after)).is_empty:
                continue
            history = [each for each in log.get(typed.student, ()) if _overlap(typed, each)]
            entry = self._less_what_was_read(typed, after, history)
            if entry.award:
                try:
                    book.checked(entry.question, entry.award)
                except StaffError as error:
                    self._sheet.refuse(row.number, f"{error}.")
            elif typed.award and not _is_same(typed.award, _last_award(history)):
                outdated.append(f"{entry.student} {entry.question}")
            if not entry.is_empty:
                edits.append(entry)
        self.check()
        path, warnings = self._sheet.path, []
        if outdated:
            warnings.append(
                f"{path} was an older copy. These marks in it have been changed since, and the "
                f"later ones stand: {listed(outdated)}."
            )
        if absent := self._marks_without_a_row(log, newest or 0):
            warnings.append(
                f"These marks had no row in {path}, and still stand: {listed(absent)}. "
                "To withdraw a mark, empty its cell."
            )
        return edits, warnings

    def _typed(self, row: FilledRow, after: int | None) -> Entry:
        """The cells that differ from what the row was written with, as far as that is known."""
        entry, now, has = row.entry, row.checksums, self._sheet.columns
        if after is not None and row.seen and (old := row.seen.checksums) and now:
            is_flag_changed = "flag" in has and now.flag != old.flag and bool(now.mark)
            is_mark = now.mark != old.mark or is_flag_changed
            is_comment = "comment" in has and now.comment != old.comment
            is_columns = bool(self._own_columns) and now.columns != old.columns
        else:
            is_mark, is_comment = entry.award != _NO_AWARD, bool(entry.comment)
            is_columns = bool(entry.columns)
        return replace(
            entry,
            after=after or 0,
            award=entry.award if is_mark else None,
            comment=entry.comment if is_comment else None,
            columns=entry.columns if is_columns else None,
        )

    def _less_what_was_read(self, entry: Entry, after: int | None, history: list[Entry]) -> Entry:
        """A copy that is saved again must not bring back what others have changed since."""
        if after is not None:
            read = [each for each in history if each.after == after]
        elif self._positions:  # From format 1 or another folder, so it may be of any age.
            read = history
        else:  # Staff made the whole sheet.
            read = [each for each in history if each.award][-1:] + history[-1:]
        if entry.award and any(_is_same(entry.award, each.award) for each in read):
            entry = replace(entry, award=None)
        if any(entry.comment == each.comment for each in read):
            entry = replace(entry, comment=None)
        if any(entry.columns == each.columns for each in read):
            entry = replace(entry, columns=None)
        return entry

    def _marks_without_a_row(self, log: Mapping[str, list[Entry]], up_to: int) -> list[str]:
        last = {
            (entry.student, entry.question): entry
            for entries in log.values()
            for entry in entries
            if entry.award
        }
        for row in self.rows:
            last.pop((row.entry.student, row.entry.question), None)
        return [
            f"{entry.student} {entry.question}"
            for entry in last.values()
            if entry.number <= up_to and entry.award and entry.award.points is not None
        ]

    def _filled_rows(self) -> list[FilledRow]:
        earlier: dict[tuple[str, str], list[FilledRow]] = defaultdict(list)
        filled = []
        for row in self._sheet.rows():
            try:
                if (found := self._filled(row)) is None:
                    continue
            except ValueError as error:
                self._sheet.refuse(row.number, f"{error}.")
                continue
            filled.append(found)
            entry = found.entry
            if entry.award != _NO_AWARD or entry.comment or entry.columns:
                alike = earlier[entry.student, entry.question]
                if twin := next((each for each in alike if _overlap(entry, each.entry)), None):
                    problem = f"{entry.student} has {entry.question} in row {twin.number} too."
                    self._sheet.refuse(row.number, problem)
                alike.append(found)
        return filled

    def _filled(self, row: Row) -> FilledRow | None:
        """None for a row that is empty, and was written so."""
        seen = Seen.parse(row["seen"])
        written = seen.checksums if seen else None
        if seen and seen.position not in self._positions:
            self._positions.add(seen.position)
            self.written_beside.update(n for n in (ROSTER, EXTENSIONS) if n[0] in seen.sheets)
        columns = {name: row[name] for name in self._own_columns if row[name]}
        was_filled = written and (written.mark or written.comment or written.columns)
        if not (row["mark"] or row["comment"] or columns or was_filled):
            return None
        student, is_theirs = self._students.resolve(row, seen.student if seen else None)
        question, is_its = self._questions.resolve(row, seen.question if seen else None)
        points = number_in(row["mark"])
        if row["mark"] and points is None:
            raise ValueError(
                f"expected a mark of 0 or more, such as 2 or 1.5, but found {row['mark']!r}"
            )
        named = (columns[name] for name in columns if name.lower() == "marker")
        marker = next(named, UNNAMED_MARKER)
        texts = row["comment"], columns
        entry = Entry(student, question, frozenset(), marker, 0, Award(points), *texts)
        if not (seen and is_theirs and is_its):
            return FilledRow(row.number, entry)
        now = Checksums.of(points, *texts, row["flag"])
        if points is not None:
            # A new mark answers the flag that stood beside the old one.
            flagged = _FLAGGED_MARK.search(row["flag"])
            is_answered = (flagged and number_in(flagged[1]) != points) or (
                written and written.mark != now.mark and written.flag == now.flag
            )
            flag = "" if is_answered else row["flag"].partition(SINCE)[0]
            entry = replace(entry, award=Award(points, (), number_in(row["max"]), flag))
        return FilledRow(row.number, replace(entry, versions=seen.versions), seen, now)


class _Ids:
    """The students, or the questions, that a cell may name."""

    def __init__(
        self, column: str, ids: Iterable[str], find: Callable[[str], str | None], tag_length: int
    ) -> None:
        self.column = column
        self.find = find
        self.tag_length = tag_length
        self.by_tag = {tag_of(id_, tag_length): id_ for id_ in ids}

    def resolve(self, row: Row, tag: str | None) -> tuple[str, bool]:
        """The id, and whether the row was written for it, and not copied from another's."""
        cell = row[self.column]
        if tag == tag_of(cell, self.tag_length):
            return cell, True
        written_for = self.by_tag.get(tag or "")
        if written_for and _is_same_number(cell, written_for):
            return written_for, True
        if found := self.find(cell):
            return found, found == written_for
        if tag and not written_for:
            return cell, True  # One that has gone. Its marks wait for it to come back.
        raise ValueError(f"there is no {self.column} {cell!r}")


def _overlap(one: Entry, other: Entry) -> bool:
    """Whether two entries of one student's may be about the same answer."""
    is_apart = one.versions and other.versions and one.versions.isdisjoint(other.versions)
    return one.question == other.question and not is_apart


def _last_award(history: list[Entry]) -> Award | None:
    return next((each.award for each in reversed(history) if each.award), None)


def _is_same(typed: Award, logged: Award | None) -> bool:
    if logged is None or logged.items:
        return False
    maxima = {shown(each.out_of) for each in (typed, logged) if each.out_of is not None}
    is_same_points = mark_cell(typed.points) == mark_cell(logged.points)
    return is_same_points and len(maxima) < 2 and typed.flag == logged.flag


def _is_same_number(cell: str, id_: str) -> bool:
    """A spreadsheet saves 00123 as 123, 1.10 as 1.1, and a long number as 1.23E+11."""
    if id_.isdigit() and re.fullmatch(r"\d([.,]\d+)?E\+\d+", cell):
        return True
    return number_in(cell) is not None and number_in(cell) == number_in(id_)
