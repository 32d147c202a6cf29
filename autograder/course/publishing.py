"""Writes marks.csv, grades.csv and the pages into the results folder."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from autograder.assignment.folder import Assignment
from autograder.course.folder import ResultsFolder, hash_of
from autograder.course.gradebook import Gradebook, Grades, listed
from autograder.course.journal import Journal
from autograder.course.ledger import Ledger, digest_of
from autograder.course.marks import columns_for, marks_csv, marks_sheet
from autograder.course.sheet import Sheet
from autograder.outputs.sheets import grades_csv
from autograder.scorecard import Scorecard

_FEEDBACK = "feedback.html"
_STUDENT_FILES = ("results.json", _FEEDBACK)
_UNSAFE = re.compile(
    r"[\x00-\x1f/\\]|^\.|[. ]$" + ('|[<>:"|?*]' if sys.platform == "win32" else "")
)
_MAX_FOLDER_NAME = 60
# What it takes to bring the marks back.
_HISTORY_COLUMNS = ["student", "question", "mark", "comment", "max", "flag", "seen"]
# The report's key among the stamps. No student's folder has this name.
_REPORT = ""


def current_marks(folder: ResultsFolder) -> Sheet | None:
    """marks.csv, or its last copy if it has been deleted."""
    path = folder.marks if folder.marks.exists() else _last_copy(folder)
    return marks_sheet(path) if path else None


def settle_marks(
    folder: ResultsFolder, book: Gradebook, journal: Journal, previous: Ledger | None
) -> tuple[list[Scorecard], list[str]]:
    """Applies marks.csv and rewrites it; again, if staff save it in the meantime.

    Returns the cards, and warnings.
    """
    while True:
        old = hash_of(folder.marks)
        grades = book.grades(journal, current_marks(folder), previous)
        if folder.swap(folder.marks, old, marks_csv(grades.rows, columns_for(grades.entered))):
            break
    if old is None and grades.entered:
        grades.warnings.append(f"{folder.marks} had gone, so its last marks were brought back.")
    _keep_a_copy(folder, grades)
    return grades.cards, grades.warnings


def publish(
    folder: ResultsFolder, cards: Sequence[Scorecard], assignment: Assignment, old: dict[str, str]
) -> dict[str, str]:
    """Returns the stamps that let the next run, given them as `old`, skip what is unchanged."""
    folder.write(folder.grades, grades_csv(cards, assignment.questions))
    setting = digest_of(assignment.fingerprint, assignment.settings, assignment.only)
    stamps = {}
    names = _folder_names(cards)
    for name, card in zip(names, cards, strict=True):
        content = _digest_of_card(card, setting)
        paths = [folder.students / name / file for file in _STUDENT_FILES]
        stamps[name] = _stamp(content, paths)
        if stamps[name] != old.get(name):
            paths[0].parent.mkdir(parents=True, exist_ok=True)
            for path, text in zip(paths, _student_pages(card, assignment), strict=True):
                folder.write(path, text.encode(errors="replace"))
            stamps[name] = _stamp(content, paths)
    content = digest_of(setting, stamps)
    if _stamp(content, [folder.report]) != old.get(_REPORT):
        from autograder.outputs.pages import report_page

        links = [f"{folder.students.name}/{quote(name)}/{_FEEDBACK}" for name in names]
        pieces = report_page(cards, assignment, links)
        folder.stream(folder.report, (piece.encode(errors="replace") for piece in pieces))
    stamps[_REPORT] = _stamp(content, [folder.report])
    for name in old.keys() - stamps.keys():
        _remove_pages(folder.students / name)
    return stamps


def _student_pages(card: Scorecard, assignment: Assignment) -> tuple[str, str]:
    # Loading the renderers would be much of a run in which nothing has changed.
    from autograder.outputs.gradescope import results_json
    from autograder.outputs.pages import feedback_page

    return results_json(card, assignment), feedback_page(card, assignment)


def _digest_of_card(card: Scorecard, setting: str) -> str:
    scores = [(score.outcome, score.mark) for score in card.scores]
    about = card.student, card.name, card.penalty, card.notes, card.collaborators, card.is_missing
    return digest_of(setting, about, scores, card.in_public and _digest_of_card(card.in_public, ""))


def _stamp(content: str, paths: Sequence[Path]) -> str:
    """The files' times are in it, as a stopped run may have rewritten them since."""
    try:
        return digest_of(
            content, [(each.st_mtime_ns, each.st_size) for each in map(Path.stat, paths)]
        )
    except FileNotFoundError:
        return ""


def _folder_names(cards: Sequence[Scorecard]) -> list[str]:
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


def _keep_a_copy(folder: ResultsFolder, grades: Grades) -> None:
    """One marker's stale or filtered sheet, saved over another's, must not be the end of a mark."""
    copy = b"".join(marks_csv(grades.entered, _HISTORY_COLUMNS))
    last = _last_copy(folder)
    if last.read_bytes() == copy if last else not grades.entered:
        return
    folder.marks_history.mkdir(exist_ok=True)
    folder.swap(folder.marks_history / f"{int(last.stem) + 1 if last else 1:05}.csv", None, [copy])
    if last:
        now = {(each.student, each.question) for each in grades.entered if each.points is not None}
        before = [(row["student"], row["question"]) for row in marks_sheet(last).rows(["mark"])]
        if gone := [" ".join(pair) for pair in before if pair not in now]:
            grades.warnings.append(f"Marks that have left marks.csv: {listed(gone)}. See {last}.")


def _last_copy(folder: ResultsFolder) -> Path | None:
    return max(folder.marks_history.glob("[0-9]" * 5 + ".csv"), default=None)
