"""Brings a results folder in format 1 into the store. Its files are left as they are."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from autograder.assignment.settings import ANSWERS_FILE, Settings
from autograder.course.folder import ResultsFolder, hash_of_file
from autograder.course.marks_csv.reading import MarksSheet, note_as_read, with_versions
from autograder.course.records import (
    Award,
    Entry,
    Snapshot,
    StoredAttempt,
    Student,
    decode,
    digest_of,
    hash_of,
)
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.intake.expected import tidy
from autograder.intake.listing import listed
from autograder.model import Result, Submission
from autograder.reports.changes import Cells, Changes

# The files beside the code that format 1 took, and the files that its doubts named.
_COMPANION = re.compile(r"(\w+/)*\w[\w .-]*\.(py|csv|tsv|txt|dat|json|npy|npz|mat|pkl|pickle|p)")
_OF_THE_HANDOUT = re.compile(r"(.*/)?(readme|licen[cs]e|requirements|conftest|setup)\.\w+", re.I)
_SIZE = re.compile(r" \(([\d,]+) bytes\)")


class _Ledger(Struct):
    settings: Settings
    sections: tuple[str, ...]
    students: dict[str, dict[str, Any]]
    assignment: str = ""
    cells: Cells = {}
    stamps: dict[str, str] = {}


class _JournalLine(Struct):
    digest: str
    section: str
    fingerprint: str
    result: Result


def migrate(folder: ResultsFolder, store: Store) -> list[str]:
    """Fills a new store with whatever format 1 left. Gives warnings.

    Call it in the transaction that makes the tables, so that a kill leaves no half of it.
    """
    book = _read_class(folder, store) if folder.ledger.exists() else None
    states = sorted((folder.state / "marks").glob("[0-9]" * 5 + ".csv"))
    if book and (content := hash_of_file(folder.marks)):
        states.append(folder.marks)
        note_as_read(folder, store, content)
    before: list[Entry] = []
    gone: list[Entry] = []
    for path in states:
        sheet = MarksSheet(path, book if path == folder.marks else None)
        sheet.check()
        now = [row.entry for row in sheet.rows]
        if book:
            now = [_completed(entry, book) for entry in now]
        gone = _log_difference(before, now, path.stat().st_mtime, store)
        before = now
    names = [f"{each.student} {each.question}" for each in gone if each.award != Award()]
    if not names or states[-1] != folder.marks:
        return []
    return [f"Marks that have left marks.csv: {listed(names)}. See {states[-2]}."]


def unchanged_files(old: StoredAttempt, submission: Submission, store: Store) -> set[str]:
    """The expected files whose work is just what format 1 saw.

    It kept hashes and no files, so its hash of each is worked out again from today's submission.
    """
    hashes = {path: hash_of(tidy(content)) for path, content in submission.files.items()}
    others = sorted(pair for pair in hashes.items() if pair[0] not in old.versions)
    helpers = [
        (path, hash_)
        for path, hash_ in others
        if _COMPANION.fullmatch(path) and not _OF_THE_HANDOUT.fullmatch(path)
    ]
    results = store.results(old.key).values()
    doubts = {o.notice for each in results for o in each.outcomes.values() if o.state == "review"}
    in_doubt = [(hash_, text) for text in doubts for hash_ in _suspects(text, submission)]
    same = set()
    for name, versions in old.versions.items():
        # It took helpers only beside code that it could grade.
        readings: list[tuple[str | None, str | None, object]]
        readings = [(own, doubt, each) for own, doubt in in_doubt for each in (helpers, [])]
        readings.append((hashes.get(name), None, helpers))
        if name not in hashes:
            readings.append((None, None, []))
        for own, doubt, beside in readings:
            if digest_of(own, doubt, name != ANSWERS_FILE and beside) in versions:
                same.add(name)
    return same


def _suspects(doubt: str, submission: Submission) -> Iterator[str | None]:
    """Format 1's hash of the files that a doubt names, if they are all here."""
    parts = _SIZE.split(doubt)
    found = []
    for named, size in zip(parts[:-1:2], parts[1::2], strict=True):
        alike = {
            named.endswith(PurePosixPath(path).name): content
            for path, content in submission.files.items()
            if len(content) == int(size.replace(",", ""))
        }
        if not alike:
            return
        found.append(alike[max(alike)])
    yield hash_of(b"".join(found)) if found else None


def _read_class(folder: ResultsFolder, store: Store) -> Gradebook:
    path = folder.ledger
    try:
        ledger = decode(path.read_bytes(), _Ledger)
    except msgspec.DecodeError:
        raise StaffError(
            f"{path} is damaged. Delete it and grade the whole class again; marks are kept."
        ) from None
    students = {id_: _student(record) for id_, record in ledger.students.items()}
    snapshot = Snapshot(ledger.settings, ledger.sections, ledger.assignment)
    store.save_class(snapshot, students)
    store.set_unfinished((folder.state / "unfinished").exists())
    store.add_run({}, ledger.cells, Changes(path.stat().st_mtime))
    store.set_stamps({f"{folder.students.name}/{name}": "" for name in ledger.stamps if name})
    with suppress(FileNotFoundError), (folder.state / "results.jsonl").open("rb") as lines:
        for line in lines:
            with suppress(msgspec.DecodeError, ValueError):  # It was torn by a kill.
                each = decode(line, _JournalLine)
                store.add_result(each.digest, each.section, each.fingerprint, each.result)
    return Gradebook(store, snapshot, students, *folder.kept_sheets())


def _student(record: dict[str, Any]) -> Student:
    for attempt in record.get("attempts", ()):
        attempt["key"] = attempt["digest"]
        attempt["may_be_late"] = attempt.get("is_marked_late", False)
        attempt["versions"] = {name: [each] for name, each in attempt["versions"].items()}
    return msgspec.convert(record, Student)


def _completed(entry: Entry, book: Gradebook) -> Entry:
    """A row that staff have added gets its versions and its maximum."""
    assert entry.award
    award = entry.award
    with suppress(StaffError):  # A mark above that run's maximum is flagged instead.
        award = book.checked(entry.question, award) if award.points is not None else award
    return replace(with_versions(entry, book, book.students), award=award)


def _log_difference(before: list[Entry], now: list[Entry], at: float, store: Store) -> list[Entry]:
    """In format 1 each state of the sheet replaced the last. Gives the rows that it dropped."""
    after = store.last_entry()
    old = {(each.student, each.question, each.versions): each for each in before}
    new = {(each.student, each.question, each.versions): each for each in now}
    gone = [each for key, each in old.items() if key not in new]
    for entry in gone:
        store.add_entry(replace(entry, after=after, at=at, award=Award(), comment="", columns={}))
    after = store.last_entry()
    for key, entry in new.items():
        was = old.get(key) or replace(entry, award=Award(), comment="", columns={})
        changed = replace(
            entry,
            award=None if entry.award == was.award else entry.award,
            comment=None if entry.comment == was.comment else entry.comment,
            columns=None if entry.columns == was.columns else entry.columns,
        )
        if not changed.is_empty:
            store.add_entry(replace(changed, after=after, at=at))
    marked = {key[:2] for key in new}
    return [each for each in gone if (each.student, each.question) not in marked]
