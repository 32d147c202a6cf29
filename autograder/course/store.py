"""The one database of a results folder. Everything else there is written from it."""

import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from autograder.course.records import (
    Entry,
    RubricItem,
    Snapshot,
    Student,
    decode,
    decode_text,
    digest_of,
    encode,
    hash_of,
)
from autograder.errors import StaffError
from autograder.model import Outcome, Result
from autograder.reports.changes import Cells, Changes

FORMAT = 2

_TABLES = (
    "facts (name TEXT PRIMARY KEY, value BLOB)",
    "students (id TEXT PRIMARY KEY, record BLOB)",
    # The files that were handed in, the long answers, and the pictures that code drew.
    "contents (hash TEXT PRIMARY KEY, content BLOB)",
    "submissions (key TEXT PRIMARY KEY, hashes BLOB)",
    "results (key TEXT, section TEXT, fingerprint TEXT, finished TEXT, result BLOB,"
    " PRIMARY KEY (key, section))",
    # These two only grow.
    "marks (number INTEGER PRIMARY KEY, student TEXT, question TEXT, entry BLOB)",
    "rubric (item INTEGER, marker TEXT, at REAL, record BLOB)",
    "runs (number INTEGER PRIMARY KEY, changes BLOB)",
    # A row for each run that changed the student's cells in grades.csv. Null when they left.
    "scores (student TEXT, run INTEGER, cells BLOB, PRIMARY KEY (student, run))",
    "outputs (name TEXT PRIMARY KEY, stamp TEXT)",
)
_SECONDS_TO_WAIT = 120
# A large class's proofs outweigh all else that a run holds, so they are fetched when needed.
_MAX_HELD_CHARACTERS = 200
_MAX_CACHED_CHARACTERS = 16 * 2**20
_POINTER = "\0"


class _RawResult(Struct):
    outcomes: dict[str, Raw]
    notes: tuple[str, ...] = ()
    collaborators: str = ""


class Store:
    """For one thread at a time. Any number of threads and processes may each have their own.

    It keeps a rollback journal, since WAL fails on network drives and leaves commits in a second
    file that a copy may miss. No transaction stays open while workers are forked.
    """

    def __init__(self, path: Path, *, in_memory: bool = False) -> None:
        """`in_memory` works on a copy, for a folder that cannot be written to."""
        self._path = ":memory:" if in_memory else path
        self._connect()
        if in_memory and path.exists():
            with closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as original:
                original.backup(self._db)
        found = self._one("PRAGMA user_version")
        if found > FORMAT:
            raise StaffError(f"{path} is in format {found}, from a later autograder. Upgrade.")
        self.is_new = not found
        self._answers: dict[str, str] = {}
        self._room = _MAX_CACHED_CHARACTERS

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def closed(self) -> Iterator[None]:
        """For a fork, which no connection may cross. Each process then has its own."""
        self.close()
        yield
        self._connect()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, and on disk at its end. One inside another is part of the outer."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def create_tables(self) -> None:
        with self.transaction():
            for table in _TABLES:
                self._db.execute(f"CREATE TABLE {table}")
            self._db.execute("CREATE INDEX marks_by_student ON marks (student, question)")
            self._db.execute(f"PRAGMA user_version = {FORMAT}")

    # The class

    def snapshot(self) -> Snapshot | None:
        record = self._fact("snapshot")
        return decode(record, Snapshot) if record else None

    def students(self) -> dict[str, Student]:
        """Those who handed something in, without the roster."""
        rows = self._all("SELECT id, record FROM students ORDER BY id")
        return {id_: decode(record, Student) for id_, record in rows}

    def save_class(self, snapshot: Snapshot, students: Mapping[str, Student]) -> None:
        with self.transaction():
            changes = self._db.total_changes
            gone = [row for row in self._all("SELECT id FROM students") if row[0] not in students]
            self._db.executemany("DELETE FROM students WHERE id = ?", gone)
            records = {id_: encode(each) for id_, each in students.items()}
            self._put("students", "id", "record", records)
            self._put("facts", "name", "value", {"snapshot": encode(snapshot)})
            if self._db.total_changes > changes or self.is_unfinished():
                self._put("facts", "name", "value", {"revision": self.revision() + 1})

    def revision(self) -> int:
        """Grows with each run that changes the class or its results."""
        return self._fact("revision") or 0

    def is_unfinished(self) -> bool:
        """Whether there are results that grades.csv does not show yet."""
        return bool(self._fact("unfinished"))

    def set_unfinished(self, is_unfinished: bool) -> None:
        self._put("facts", "name", "value", {"unfinished": is_unfinished})

    # Files and results

    def add_files(self, key: str, files: Mapping[str, bytes]) -> None:
        hashes = {path: self._add_content(content) for path, content in files.items()}
        self._db.execute("REPLACE INTO submissions VALUES (?, ?)", [key, encode(hashes)])

    def files(self, key: str) -> dict[str, str]:
        """By path, the hashes that `content` takes."""
        hashes = self._one("SELECT hashes FROM submissions WHERE key = ?", key)
        return _texts(hashes) if hashes else {}

    def content(self, hash_: str) -> bytes:
        content: bytes = self._one("SELECT content FROM contents WHERE hash = ?", hash_)
        return content

    def start_of(self, hash_: str, length: int) -> bytes:
        query = "SELECT substr(content, 1, ?) FROM contents WHERE hash = ?"
        return self._one(query, length, hash_) or b""

    def add_result(self, key: str, section: str, fingerprint: str, result: Result) -> None:
        outcomes = {id_: self._shortened(each) for id_, each in result.outcomes.items()}
        finished = " ".join(id_ for id_, each in outcomes.items() if each.state != "error")
        row = key, section, fingerprint, finished, encode(replace(result, outcomes=outcomes))
        self._db.execute("REPLACE INTO results VALUES (?, ?, ?, ?, ?)", row)

    def results(self, key: str) -> dict[str, Result]:
        """By section. Long answers and pictures are pointers, for `answer` and `picture`."""
        rows = self._all("SELECT section, result FROM results WHERE key = ?", key)
        return {section: _result(record) for section, record in rows}

    def finished(self, key: str, fingerprint: str) -> dict[str, set[str]]:
        """By section, the questions that these graders got through without an error."""
        query = "SELECT section, finished FROM results WHERE key = ? AND fingerprint = ?"
        return {section: set(ids.split()) for section, ids in self._all(query, key, fingerprint)}

    def fingerprints(self) -> list[tuple[str, str, str]]:
        """The key, the section and the fingerprint of every result."""
        return self._all("SELECT key, section, fingerprint FROM results")

    def expire_results(self) -> None:
        self._db.execute("UPDATE results SET finished = ''")

    def answer(self, held: str) -> str:
        if not is_long(held):
            return held
        return self._answers.get(held) or self._keep(held, self.content(held.split()[-1]).decode())

    def picture(self, held: bytes) -> bytes:
        return self.content(held.decode())

    # Marks

    def add_entry(self, entry: Entry) -> Entry:
        """Marks come through `Gradebook.set_mark`, which checks them."""
        with self.transaction():
            entry = replace(entry, at=entry.at or time.time(), number=self.last_entry() + 1)
            row = entry.number, entry.student, entry.question, encode(entry)
            self._db.execute("INSERT INTO marks VALUES (?, ?, ?, ?)", row)
        return entry

    def last_entry(self) -> int:
        """What a marker who looks now has seen."""
        return self._one("SELECT max(number) FROM marks") or 0

    def entry(self, number: int) -> Entry | None:
        return next(iter(self._entries("number = ?", number)), None)

    def entries(self, student: str, question: str | None = None) -> list[Entry]:
        """Oldest first, without those that were undone."""
        return _in_force(self.history(student, question))

    def entries_after(self, number: int) -> list[Entry]:
        return self._entries("number > ?", number)

    def history(self, student: str, question: str | None = None) -> list[Entry]:
        return self._entries("student = ? AND question = coalesce(?, question)", student, question)

    def all_entries(self) -> dict[str, list[Entry]]:
        """By student, oldest first, without those that were undone."""
        found = defaultdict(list)
        for entry in _in_force(self.entries_after(0)):
            found[entry.student].append(entry)
        return dict(found)

    def set_rubric_item(self, item: RubricItem, marker: str, number: int | None = None) -> int:
        """Adds an item, or changes item `number` for everyone who has it. Gives its number."""
        with self.transaction():
            number = number or (self._one("SELECT max(item) FROM rubric") or 0) + 1
            row = number, marker, time.time(), encode(item)
            self._db.execute("INSERT INTO rubric VALUES (?, ?, ?, ?)", row)
        return number

    def rubric(self) -> dict[int, RubricItem]:
        rows = self._all("SELECT item, record FROM rubric ORDER BY rowid")
        return {number: _rubric_item(record) for number, record in rows}

    def rubric_revision(self) -> int:
        return self._one("SELECT max(rowid) FROM rubric") or 0

    # Runs and what they wrote

    def add_run(self, before: Cells, after: Cells, changes: Changes | None) -> None:
        with self.transaction():
            record = None if changes is None else encode(changes)
            added = self._db.execute("INSERT INTO runs (changes) VALUES (?)", [record])
            rows = [
                (student, added.lastrowid, encode(after[student]) if student in after else None)
                for student in before.keys() | after.keys()
                if before.get(student) != after.get(student)
            ]
            self._db.executemany("INSERT INTO scores VALUES (?, ?, ?)", rows)

    def changes(self) -> list[Changes]:
        """Of each run that changed grades.csv, newest first."""
        rows = self._all("SELECT changes FROM runs WHERE changes NOT NULL ORDER BY number DESC")
        return [decode(record, Changes) for (record,) in rows]

    def last_scores(self) -> Cells:
        rows = self._all("SELECT student, cells, max(run) FROM scores GROUP BY student")
        return {student: _texts(cells) for student, cells, _ in rows if cells}

    def score_history(self, student: str) -> list[dict[str, str]]:
        """Newest first."""
        query = "SELECT cells FROM scores WHERE student = ? AND cells NOT NULL ORDER BY run DESC"
        return [_texts(cells) for (cells,) in self._all(query, student)]

    def stamp(self, name: str) -> str:
        """Tells whether a file is still as it was last written or read."""
        return self._one("SELECT stamp FROM outputs WHERE name = ?", name) or ""

    def stamps(self) -> dict[str, str]:
        return dict(self._all("SELECT name, stamp FROM outputs"))

    def set_stamps(self, stamps: Mapping[str, str], gone: Sequence[str] = ()) -> None:
        with self.transaction():
            self._db.executemany("DELETE FROM outputs WHERE name = ?", zip(gone))
            self._put("outputs", "name", "stamp", stamps)

    def _connect(self) -> None:
        self._db = sqlite3.connect(
            self._path, _SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
        )
        self._db.execute("PRAGMA journal_mode = TRUNCATE")
        self._db.execute("PRAGMA synchronous = FULL")

    def _all(self, query: str, *values: object) -> list[Any]:
        return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> Any:
        rows = self._all(query, *values)
        return rows[0][0] if rows else None

    def _fact(self, name: str) -> Any:
        return self._one("SELECT value FROM facts WHERE name = ?", name)

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        rows = self._all(f"SELECT entry FROM marks WHERE {condition} ORDER BY number", *values)
        return [_entry(record) for (record,) in rows]

    def _put(self, table: str, key: str, column: str, rows: Mapping[str, object]) -> None:
        """Only what differs is written, so a run that changes nothing leaves the file alone."""
        update = f"UPDATE SET {column} = excluded.{column} WHERE {column} != excluded.{column}"
        query = f"INSERT INTO {table} VALUES (?, ?) ON CONFLICT ({key}) DO {update}"
        self._db.executemany(query, rows.items())

    def _add_content(self, content: bytes) -> str:
        hash_ = hash_of(content)
        self._db.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", [hash_, content])
        return hash_

    def _shortened(self, outcome: Outcome) -> Outcome:
        if outcome.pictures:
            hashes = tuple(self._add_content(each).encode() for each in outcome.pictures)
            outcome = replace(outcome, pictures=hashes)
        text = outcome.answer
        if is_long(text) or (outcome.state == "review" and len(text) > _MAX_HELD_CHARACTERS):
            pointer = f"{_POINTER} {digest_of(text.split())} {self._add_content(text.encode())}"
            self._keep(pointer, text)
            return replace(outcome, answer=pointer)
        return outcome

    def _keep(self, pointer: str, text: str) -> str:
        """Each of several outputs asks for every answer."""
        if len(text) <= self._room and pointer not in self._answers:
            self._answers[pointer] = text
            self._room -= len(text)
        return text


def is_long(held: str) -> bool:
    """Whether an outcome's answer only points to the text."""
    return held.startswith(_POINTER)


def wording_of(held: str) -> str:
    """A hash of an outcome's answer that leaves its spacing out."""
    return held.split()[1] if is_long(held) else digest_of(held.split())


def _in_force(entries: list[Entry]) -> list[Entry]:
    undone = {entry.undoes for entry in entries}
    return [entry for entry in entries if not entry.undoes and entry.number not in undone]


def _result(record: bytes) -> Result:
    raw = _raw_result(record)
    outcomes = {id_: _outcome(bytes(each)) for id_, each in raw.outcomes.items()}
    return Result(outcomes, raw.notes, raw.collaborators)


_raw_result = msgspec.json.Decoder(_RawResult).decode
_entry = msgspec.json.Decoder(Entry, dec_hook=decode_text).decode
_rubric_item = lru_cache(maxsize=1024)(
    msgspec.json.Decoder(RubricItem, dec_hook=decode_text).decode
)
_texts = msgspec.json.Decoder(dict[str, str]).decode
# Most outcomes are the same across a class, so one copy of each is held.
_outcome = lru_cache(maxsize=4096)(msgspec.json.Decoder(Outcome, dec_hook=decode_text).decode)
