"""Writes grades.csv and the pages into the results folder."""

import os
import re
import sys
import time
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from autograder.assignment.folder import Assignment
from autograder.course.folder import ResultsFolder, hash_of_file
from autograder.course.parallel import run_all
from autograder.course.records import digest_of, hash_of
from autograder.course.roster import Index
from autograder.course.rubrics import offered_criteria
from autograder.course.scores import Gradebook
from autograder.course.sheet import Sheet, number_in
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.model import Scorecard
from autograder.reports.alike import once_per_card
from autograder.reports.changes import Changes, changes_between
from autograder.reports.sheets import grades_csv, number_cells

_FEEDBACK = "feedback.html"
_STUDENT_FILES = ("results.json", _FEEDBACK)
_UNSAFE = re.compile(
    r"[\x00-\x1f/\\]|^\.|[. ]$" + ('|[<>:"|?*]' if sys.platform == "win32" else "")
)
_MAX_FOLDER_NAME = 60


def write_grades(
    folder: ResultsFolder, book: Gradebook, cards: Sequence[Scorecard], *, is_run: bool = True
) -> Changes | None:
    """Keeps the scores, and gives what has changed since the last run, if there was one."""
    store = book.store
    before, after = store.last_scores(), {card.student: number_cells(card) for card in cards}
    changes = changes_between(before, after, time.time()) if is_run else None
    content = grades_csv(cards, after, book.questions)
    with store.transaction():  # First, so that grades.csv never has a score that the store lacks.
        if before != after:
            store.add_run(before, after, changes)
        store.set_stamps({folder.grades.name: hash_of(content)})
    folder.write(folder.grades, content)
    return changes if before else None


def refuse_typed_scores(folder: ResultsFolder, store: Store, students: Iterable[str]) -> None:
    """A number in grades.csv that no run wrote would be lost, or silently not exported."""
    if hash_of_file(folder.grades) in (None, store.stamp(folder.grades.name)):
        return
    try:
        sheet = Sheet(folder.grades, {"student": "student"}, ["student"])
        rows = list(sheet.rows())
    except StaffError as error:
        raise StaffError(f"{error} Or delete it, and it is written again.") from None
    ids = list(students)
    index = Index((id_, number) for number, id_ in enumerate(ids))
    for row in rows:
        if (number := index.find(row["student"])) is None:
            continue
        written = store.score_history(ids[number])
        for column, cell in row.cells.items():
            known = [each[column] for each in written if column in each]
            is_ours = cell in known or (number_in(cell) in map(number_in, filter(None, known)))
            if cell and known and not is_ours:
                sheet.refuse(row.number, f"{ids[number]} has {column} {cell}, typed by hand.")
    try:
        sheet.check()
    except StaffError as error:
        raise StaffError(
            f"{error}\nEvery run writes grades.csv afresh. To override a score, add a row with the "
            f"student, the question and the mark to {folder.marks}. Then delete grades.csv."
        ) from None


def write_export(out: Path, content: bytes | memoryview) -> None:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(content)
    except OSError as error:
        raise StaffError(f"Cannot write {out}: {error.strerror}.") from None


def write_pages(
    folder: ResultsFolder, store: Store, cards: Sequence[Scorecard], assignment: Assignment
) -> None:
    """Only those that are not already as they should be."""
    setting = digest_of(assignment.fingerprint, assignment.settings, assignment.only)
    homes = [f"{folder.students.name}/{name}" for name in folder_names(cards)]
    by_home, report = dict(zip(homes, cards, strict=True)), folder.report.name
    changes, rubric = store.changes(), store.rubric()
    contents = {home: digest_of(setting, _parts_of(card)) for home, card in by_home.items()}
    # The report is first, as it takes longest.
    contents = {report: digest_of(setting, contents, changes, rubric)} | contents

    def stamp_of(name: str) -> str:
        """The files' times are in it, as a stopped run may have rewritten them since."""
        paths = [name] if name == report else [f"{name}/{file}" for file in _STUDENT_FILES]
        with suppress(FileNotFoundError):
            found = [os.stat(f"{folder.root}/{path}") for path in paths]
            return digest_of(contents[name], [(each.st_mtime_ns, each.st_size) for each in found])
        return "missing"

    old, stamps = store.stamps(), {name: stamp_of(name) for name in contents}
    gone = [name for name in old.keys() - stamps.keys() if "/" in name]
    for name in gone:  # First, since s001 and S001 may be one folder.
        _remove_pages(folder.root / name)
    if due := [name for name in contents if stamps[name] != old.get(name)]:
        # Loading these would be much of a run in which nothing has changed.
        from autograder.reports.gradescope import results_json
        from autograder.reports.pages import FeedbackPages, report_page

        results = once_per_card(lambda card: results_json(card, assignment))
        feedback = FeedbackPages(assignment, store)

        def write(name: str) -> None:
            if name == report:
                links = [f"{quote(home)}/{_FEEDBACK}" for home in homes]
                criteria = offered_criteria(rubric)
                pieces = report_page(cards, assignment, links, changes, store, criteria)
                folder.stream(folder.report, (piece.encode(errors="replace") for piece in pieces))
                return
            (home := folder.root / name).mkdir(parents=True, exist_ok=True)
            for file, render in zip(_STUDENT_FILES, (results, feedback.of), strict=True):
                folder.write(home / file, render(by_home[name]).encode(errors="replace"))

        run_all([partial(write, name) for name in due], store)
    store.set_stamps({name: stamp_of(name) for name in due}, gone)


def _parts_of(card: Scorecard) -> object:
    """All that the pages show of it."""
    own = card.student, card.name, card.key, card.notes, card.collaborators, card.is_missing
    scores = [(score.outcome, score.mark) for score in card.scores]
    in_public = card.in_public and _parts_of(card.in_public)
    return own, card.penalty, card.late_comment, scores, in_public


def folder_names(cards: Sequence[Scorecard]) -> list[str]:
    """Each id itself, unless it is unsafe, or is another's where letter case does not count."""
    folded = [unicodedata.normalize("NFC", card.student).casefold() for card in cards]
    counts = Counter(folded)
    names = []
    for card, key in zip(cards, folded, strict=True):
        name = _UNSAFE.sub("_", card.student)[:_MAX_FOLDER_NAME]
        is_plain = name and name == card.student and counts[key] == 1
        names.append(name if is_plain else f"{name}-{digest_of(card.student)[:8]}")
    return names


def _remove_pages(home: Path) -> None:
    """Anything that staff have put beside them stays."""
    for file in _STUDENT_FILES:
        (home / file).unlink(missing_ok=True)
    with suppress(OSError):
        home.rmdir()
