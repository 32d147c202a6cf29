"""Brings a results folder's sheets and pages up to date with the marks in its store."""

import dataclasses
from collections.abc import Callable

from msgspec.structs import replace

from autograder.assignment.folder import Assignment
from autograder.course.folder import EXTENSIONS, ROSTER, ResultsFolder
from autograder.course.grades import settings_today
from autograder.course.marks_csv.writing import refresh_sheet
from autograder.course.opening import no_results, open_store
from autograder.course.outputs import refuse_typed_scores, write_grades, write_pages
from autograder.course.records import Snapshot
from autograder.course.rubrics import adopt_rubrics
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.reports.sheets import number_cells


def publish(folder: ResultsFolder) -> None:
    """It waits for any run of `grade`, and reads edits to marks.csv in first."""
    with open_store(folder, on_wait=lambda: None) as (store, _):
        if store.is_unfinished():
            raise StaffError("The last run of `grade` has not finished. Run it again.")
        book, assignment = open_gradebook(folder, store, lambda _: None)
        refuse_typed_scores(folder, store, book.students)
        cards, _ = refresh_sheet(folder, book)
        before, after = store.last_scores(), {card.student: number_cells(card) for card in cards}
        if before != after:  # Marking is no regrade, so the report does not list it as one.
            store.add_run(before, after, None)
        write_grades(folder, store, cards, list(book.questions))
        if assignment:
            write_pages(folder, store, cards, assignment)


def open_gradebook(
    folder: ResultsFolder, store: Store, warn: Callable[[str], None]
) -> tuple[Gradebook, Assignment | None]:
    """With today's points and rubrics, as `export` has. Also the assignment, if it is there."""
    if (snapshot := store.snapshot()) is None:
        raise no_results(folder)
    try:
        snapshot = replace(snapshot, settings=settings_today(snapshot, folder.root, warn))
    except StaffError as error:  # Marking can go on, since marks outlast a regrade.
        warn(str(error))
    else:
        adopt_rubrics(store, snapshot.questions)
    book = Gradebook(store, snapshot, store.students(), *map(folder.kept, (ROSTER, EXTENSIONS)))
    try:
        return book, _assignment_of(snapshot)
    except StaffError:
        warn("Without the assignment there are no prompts, and the pages do not show new marks.")
        return book, None


def _assignment_of(snapshot: Snapshot) -> Assignment:
    today = Assignment.load(snapshot.home)
    settings = replace(snapshot.settings, seed=today.settings.seed)
    is_whole = len(snapshot.sections) == len(settings.sections)
    return dataclasses.replace(today, settings=settings, only=() if is_whole else snapshot.sections)
