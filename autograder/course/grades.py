"""Today's marks, points and late policy on the stored results, for export and for marking."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from autograder.assignment.folder import Assignment, contents, engine_digest
from autograder.assignment.settings import Settings
from autograder.course.folder import ResultsFolder, hash_of_file
from autograder.course.marks_csv.reading import read_marks_in
from autograder.course.marks_csv.writing import refresh_sheet, unused_marks
from autograder.course.opening import no_results, open_store, require_results
from autograder.course.outputs import refuse_typed_scores
from autograder.course.records import Snapshot, StoredAttempt, digest_of, hash_of
from autograder.course.rubrics import adopt_rubrics
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.intake.listing import listed
from autograder.model import Scorecard, maximum_of

# What may change in grading.yaml without a regrade. `graders_digest` watches the seed.
_FREE_IN_SETTINGS = {"title", "only", "visibility", "late", "seed"}
_FREE_IN_QUESTION = {"points", "title", "extra_credit", "visibility", "leaderboard"}


@dataclass
class Homework:
    """A results folder, as a column of the gradebook."""

    root: Path
    title: str
    book: Gradebook
    # By student id, in order, with everyone on the roster. Long answers need the store open.
    cards: dict[str, Scorecard]
    warnings: list[str]

    @property
    def maximum(self) -> Fraction:
        return maximum_of(list(self.book.questions.values()))

    @property
    def is_partial(self) -> bool:
        settings = self.book.settings
        return not set(self.book.snapshot.sections).issuperset(settings.only or settings.sections)


def read_grades(root: Path, on_wait: Callable[[], None] = lambda: None) -> Homework:
    with open_grades(root, on_wait) as homework:
        return homework


@contextmanager
def open_grades(root: Path, on_wait: Callable[[], None]) -> Iterator[Homework]:
    """Edits to marks.csv are read in first. `on_wait` is called if a run holds the folder."""
    folder = ResultsFolder(root)
    require_results(folder)
    with open_store(folder, on_wait, as_copy=not folder.is_writable) as (store, warnings):
        if store.is_unfinished():
            raise StaffError(f"The last run into {root} has not finished. Grade it again first.")
        book = open_gradebook(folder, store, warnings.append, is_strict=True)
        if unequal := book.graded_unequally():
            raise StaffError(
                f"In {root}, some students were graded on {listed(unequal)} before the "
                "graders changed. Grade the whole class again first."
            )
        warnings += book.warnings
        refuse_typed_scores(folder, store, book.students)
        cards = {card.student: card for card in _cards(folder, book, warnings)}
        yield Homework(root, book.settings.title, book, cards, warnings)


def open_gradebook(
    folder: ResultsFolder, store: Store, warn: Callable[[str], None], *, is_strict: bool = False
) -> Gradebook:
    """With today's points and rubrics. Marks outlast a regrade, so marking need not be strict."""
    if (snapshot := store.snapshot()) is None:
        raise no_results(folder)
    students = store.students()
    try:
        today = _settings_today(snapshot, folder.root, warn)
        attempts = (each for student in students.values() for each in student.attempts)
        if today.late.due and any(map(_has_unread_time, attempts)):
            raise StaffError(
                f"{folder.root} was graded before it had a deadline. Grade it again first."
            )
        snapshot = replace(snapshot, settings=today)
    except StaffError as error:
        if is_strict:
            raise
        warn(str(error))
    else:
        adopt_rubrics(store, snapshot.questions)
    return Gradebook(store, snapshot, students, *folder.kept_sheets())


def assignment_of(book: Gradebook) -> Assignment | None:
    """If it is still there."""
    try:
        return book.snapshot.applied_to(Assignment.load(book.snapshot.home))
    except StaffError:
        return None


def graders_digest(assignment: Assignment) -> str:
    """Of the staff's files and the seed. No upgrade of autograder changes it."""
    files = contents(assignment.package, "graders/") | contents(assignment.template, "template/")
    hashes = {path: hash_of(content) for path, content in files.items()}
    return digest_of(str(assignment.settings.seed), hashes)


def _has_unread_time(attempt: StoredAttempt) -> bool:
    """Times with no zone are read only once there is a deadline to take the zone from."""
    is_read = attempt.submitted_at or attempt.may_be_late
    return attempt.platform in ("Moodle", "Brightspace") and not is_read


def _cards(folder: ResultsFolder, book: Gradebook, warnings: list[str]) -> list[Scorecard]:
    # A sheet that is written afresh shows any new flags, and its next edit replaces this one.
    is_edited = hash_of_file(folder.marks) != book.store.stamp(folder.marks.name)
    if folder.is_writable and (is_edited or book.snapshot != book.store.snapshot()):
        try:
            cards, more = refresh_sheet(folder, book)
        except PermissionError:  # On Windows, a spreadsheet locks the file that it has open.
            warnings.append(f"{folder.marks} was read, but is in use and could not be refreshed.")
        else:
            warnings += more
            return cards
    warnings += read_marks_in(folder, book, book.students)
    log = book.store.all_entries()
    warnings += unused_marks(book, log)
    return [each.card for each in book.all_scores(log)]


def _settings_today(snapshot: Snapshot, root: Path, warn: Callable[[str], None]) -> Settings:
    stored = snapshot.settings
    as_graded = f"so {root} has the points and the late policy that it was graded with."
    if not snapshot.assignment and snapshot.engine != engine_digest():
        # An upgrade replaces the bundled assignment, so today's is not the one that was set.
        warn(f"The bundled assignment is now that of another version of autograder, {as_graded}")
        return stored
    home = snapshot.home
    if not home.is_dir():
        warn(f"The assignment is no longer in {home}, {as_graded}")
        return stored
    today = Assignment.load(home)
    is_same_form = _rules(stored) == _rules(today.settings)
    if not snapshot.graders:  # Format 1 cannot tell a change of graders from one of the engine.
        if not is_same_form:
            warn(f"The questions in {home} have changed, {as_graded}")
            return stored
    elif not is_same_form or snapshot.graders != graders_digest(today):
        raise StaffError(
            f"The graders in {home} have changed since {root} was graded. Grade it again first."
        )
    return replace(today.settings, seed=None)


def _rules(settings: Settings) -> object:
    """All of grading.yaml that results depend on, but the seed."""
    sections = {
        name: {
            id_: _fields(each, _FREE_IN_QUESTION) | {"rubric": each.is_for_staff}
            for id_, each in section.questions.items()
        }
        for name, section in settings.sections.items()
    }
    return _fields(settings, _FREE_IN_SETTINGS) | {"sections": sections}


def _fields(record: Struct, leave_out: set[str]) -> dict[str, object]:
    return {name: value for name, value in asdict(record).items() if name not in leave_out}
