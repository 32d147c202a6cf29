"""One run of `autograder grade`: only what has changed is graded, and all is written."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path, PurePath

from msgspec.structs import replace

from autograder.assignment.folder import Assignment, engine_digest
from autograder.course.attempts import (
    class_of,
    stored_attempt,
    with_former_versions,
    with_known_ids,
    with_marked_versions,
    without_outdated_time,
)
from autograder.course.folder import EXTENSIONS, ROSTER, ResultsFolder
from autograder.course.grades import graders_digest
from autograder.course.marks_csv.reading import MarksSheet, has_edits, read_marks_in
from autograder.course.marks_csv.writing import refresh_sheet
from autograder.course.opening import open_store
from autograder.course.outputs import refuse_typed_scores, write_grades, write_pages
from autograder.course.records import Snapshot, StoredAttempt
from autograder.course.roster import Roster
from autograder.course.rubrics import adopt_rubrics
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.intake.downloads import Attempt
from autograder.intake.expected import Expected
from autograder.intake.layout import ReadAs, find_attempts, place_of
from autograder.intake.listing import listed
from autograder.intake.matching import match_files
from autograder.model import Engine, Job, Result, Scorecard, Submission
from autograder.reports.changes import Changes

_MAX_UNSAVED_SECONDS = 1
_MAX_UNSAVED_BYTES = 16 * 2**20


@dataclass(frozen=True)
class RunOptions:
    # Both sheets are kept in the results folder for later runs.
    roster: Path | None = None
    extensions: Path | None = None
    read_as: ReadAs | None = None
    # Forget earlier runs' results, students and sections, but nothing that staff have entered.
    afresh: bool = False
    # Nobody chose the assignment.
    is_fallback: bool = False
    on_wait: Callable[[], None] = lambda: None
    # Called with the number of attempts that are done, and the number in all.
    on_progress: Callable[[int, int], None] = lambda done, total: None


@dataclass
class RunSummary:
    # Narrowed to the sections that the results folder covers.
    assignment: Assignment
    # Of everyone in the results folder, by student. They lack long answers.
    cards: list[Scorecard] = field(default_factory=list)
    # Those whose work was under this run's paths.
    students: set[str] = field(default_factory=set)
    found: int = 0
    graded: int = 0
    # None on the first run.
    changes: Changes | None = None
    warnings: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def grade_class(
    assignment: Assignment,
    paths: Sequence[Path],
    out: Path,
    engine: Engine,
    options: RunOptions = RunOptions(),
) -> RunSummary:
    folder, home = ResultsFolder(out), out.resolve()
    places: set[PurePath] = {place_of(path) for path in paths}
    if any(place == home or place.is_relative_to(home / "students") for place in places):
        raise StaffError(f"The results would be written among the submissions. Change --out {out}.")
    with ExitStack() as stack:
        expected = Expected(assignment)
        sheet = options.roster or folder.kept(ROSTER)
        roster = Roster(sheet) if sheet else None
        rows, due = roster.rows if roster else (), assignment.settings.late.due
        found = find_attempts(paths, expected, stack, rows, due, options.read_as)
        attempts = [each for each in found.attempts if each.source != str(home)]
        store, warnings = stack.enter_context(open_store(folder, options.on_wait))
        run = _Run(assignment, folder, store, options, attempts, places)
        run.summary.warnings += found.warnings + (roster.warnings if roster else []) + warnings
        run.check_sheets()
        run.prepare_store()
        run.grade(expected, engine)
        run.finish()
        return run.summary


class _Run:
    def __init__(
        self,
        assignment: Assignment,
        folder: ResultsFolder,
        store: Store,
        options: RunOptions,
        attempts: list[Attempt],
        places: set[PurePath],
    ) -> None:
        self.assignment, self.folder, self.store, self.options = assignment, folder, store, options
        self.previous, self.earlier = store.snapshot(), store.students()
        self.snapshot = self._snapshot()
        self.attempts, renamed = with_known_ids(attempts, self.earlier)
        self.students = class_of(self.attempts, places, {} if options.afresh else self.earlier)
        covered = self.snapshot.applied_to(assignment)
        in_run = {each.student for each in self.attempts}
        self.summary = RunSummary(covered, students=in_run, found=len(attempts))
        if renamed:
            names = listed([f"{new} as {old}" for new, old in renamed.items()])
            self.summary.warnings.append(f"Known by student number under a new email: {names}.")

    def check_sheets(self) -> None:
        """A faulty sheet is refused before any grading, and does not replace the one kept."""
        folder = self.folder
        given = {ROSTER: self.options.roster, EXTENSIONS: self.options.extensions}
        sheets = {name: path or folder.kept(name) for name, path in given.items()}
        book = Gradebook(self.store, self.snapshot, self.students, *sheets.values())
        if has_edits(folder, self.store):
            marks = MarksSheet(folder.marks, book)
            marks.edits(book)
            lacking = sorted(name for name in marks.written_beside if not sheets[name])
            if lacking and not self.previous:
                flags = " and ".join(f"--{name}" for name in lacking)
                raise StaffError(
                    f"{folder.marks} comes from a results folder that had its own "
                    f"{' and '.join(lacking)}. Give {flags} here too, or grade into that folder "
                    "with --afresh."
                )
        refuse_typed_scores(folder, self.store, book.students)
        for name, path in given.items():
            if path:
                folder.keep(name, path)
            elif sheets[name]:
                self.summary.remarks.append(f"Using {sheets[name]}.")

    def prepare_store(self) -> None:
        old, store = self.previous, self.store
        with store.transaction():
            if old and (old.engine, old.graders) != (self.snapshot.engine, self.snapshot.graders):
                self.earlier = with_marked_versions(Gradebook(store, old, self.earlier, None, None))
                store.save_class(old, self.earlier)
            if self.options.afresh:
                store.expire_results()

    def grade(self, expected: Expected, engine: Engine) -> None:
        done, keys = count(1), set()
        may_be_another = self.options.is_fallback and len(self.attempts) > 1

        def jobs() -> Iterator[Job]:
            nonlocal may_be_another
            for attempt in self.attempts:
                submission = match_files(attempt.root, expected)
                may_be_another = may_be_another and not expected.is_met_by(submission)
                key = self._add(attempt, submission, expected)
                if key and key not in keys and (sections := self._sections_due(key)):
                    keys.add(key)
                    # The notes belong to one student, and the result to all with these files.
                    yield Job(key, replace(submission, notes=()), sections)
                else:
                    self.options.on_progress(next(done), len(self.attempts))

        def take(job: Job, result: Result) -> None:
            saver.add(job, result)
            self.options.on_progress(next(done), len(self.attempts))

        waiting = jobs()
        if first := next(waiting, None):
            with closing(_Saver(self.store, self.assignment)) as saver:
                engine(chain([first], waiting), take)
        self.summary.graded = len(keys)
        if may_be_another:
            self.summary.warnings.append(
                "This is the bundled assignment, and nobody's work has any of its questions. "
                "To grade your own, pass --assignment DIR, with a new folder as --out."
            )

    def finish(self) -> None:
        folder, store, summary = self.folder, self.store, self.summary
        book = Gradebook(store, self.snapshot, self.students, *folder.kept_sheets())
        summary.warnings += [*self._warnings(book), *book.warnings]
        with store.transaction():
            summary.warnings += read_marks_in(folder, book, self.earlier)
            store.save_class(self.snapshot, self.students)
            adopt_rubrics(store, self.snapshot.questions)
        summary.cards, warnings = refresh_sheet(folder, book)
        summary.warnings += warnings
        summary.changes = write_grades(folder, book, summary.cards)
        write_pages(folder, store, summary.cards, summary.assignment)
        store.set_unfinished(False)

    def _snapshot(self) -> Snapshot:
        assignment, previous = self.assignment, self.previous
        settings = replace(assignment.settings, seed=None)
        sections = set(assignment.sections)
        if previous:
            if self.options.is_fallback and previous.assignment:
                raise StaffError(
                    f"{self.folder.root} was graded with the assignment in {previous.assignment}, "
                    "not with the bundled one. Run the command there, or pass --assignment DIR."
                )
            is_related = previous.settings.questions.keys() & settings.questions.keys()
            if not is_related and previous.settings.title != settings.title:
                raise StaffError(
                    f"The results folder holds another assignment, {previous.settings.title!r}. "
                    "Choose another with --out."
                )
            if not self.options.afresh:
                sections.update(previous.sections)
        covered = tuple(name for name in settings.sections if name in sections)
        digests = graders_digest(assignment), engine_digest()
        return Snapshot(settings, covered, assignment.own_folder, *digests)

    def _add(self, attempt: Attempt, submission: Submission, expected: Expected) -> str | None:
        """Gives the attempt to its student. Returns its key, unless there is nothing in it."""
        if not (submission.files or submission.doubts):
            return None
        stored = stored_attempt(attempt, submission, expected)
        student = self.students[attempt.student]
        if earlier := self.earlier.get(student.id):
            stored = without_outdated_time(stored, earlier)
            questions = self.snapshot.settings.questions
            stored = with_former_versions(stored, submission, earlier, questions, self.store)
        if _identity(stored) not in map(_identity, student.attempts):
            self.students[student.id] = replace(student, attempts=(*student.attempts, stored))
        return stored.key

    def _sections_due(self, key: str) -> tuple[str, ...]:
        finished = self.store.finished(key, self.assignment.fingerprint)
        return tuple(
            name
            for name, section in self.assignment.sections.items()
            if finished.get(name) != section.questions.keys()
        )

    def _warnings(self, book: Gradebook) -> Iterator[str]:
        """Whatever makes grades.csv other than the command line alone would suggest."""
        in_run, earlier = self.summary.students, self.earlier
        if kept := sorted(self.students.keys() - in_run):
            yield f"Kept from earlier runs on other paths: {listed(kept)}."
        again = in_run & earlier.keys()
        if moved := sorted(i for i in again if earlier[i].source != self.students[i].source):
            yield f"In place of their work from another path: {listed(moved)}."
        if others := [
            name for name in self.snapshot.sections if name not in self.assignment.sections
        ]:
            yield f"Sections kept from earlier runs, and not graded again: {listed(others)}."
        if unequal := book.graded_unequally():
            yield (
                f"Some students were graded on {listed(unequal)} before the graders changed. "
                "Grade the whole class again before you export."
            )


class _Saver:
    """Stores the first result at once. Those that follow within a second share a commit."""

    def __init__(self, store: Store, assignment: Assignment) -> None:
        self.store, self.assignment = store, assignment
        self._waiting: list[tuple[Job, Result]] = []
        self._bytes = 0
        self._not_before = 0.0
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def add(self, job: Job, result: Result) -> None:
        with self._lock:
            self._waiting.append((job, result))
            self._bytes += sum(map(len, job.submission.files.values()))
            pause = self._not_before - time.monotonic()
            if pause <= 0 or self._bytes > _MAX_UNSAVED_BYTES:
                self._save()
            elif len(self._waiting) == 1:  # The next result may be long in coming.
                self._timer = threading.Timer(pause, self._save_late)
                self._timer.start()

    def close(self) -> None:
        with self._lock:
            self._save()
        if self._timer:
            self._timer.join()

    def _save_late(self) -> None:
        with self._lock, suppress(sqlite3.Error):  # The next save meets it too, and reports it.
            self._save()

    def _save(self) -> None:
        if self._timer:
            self._timer.cancel()
        with self.store.transaction():
            for job, result in self._waiting:
                self.store.set_unfinished(True)
                self.store.add_files(job.key, job.submission.files)
                for name in job.sections:
                    ids = self.assignment.sections[name].questions
                    part = replace(result, outcomes={id_: result.outcomes[id_] for id_ in ids})
                    self.store.add_result(job.key, name, self.assignment.fingerprint, part)
        self._waiting, self._bytes = [], 0
        self._not_before = time.monotonic() + _MAX_UNSAVED_SECONDS


def _identity(attempt: StoredAttempt) -> tuple[object, ...]:
    """Two downloads may both have one attempt."""
    return attempt.label, attempt.key, attempt.submitted_at, attempt.may_be_late
