"""A results folder in format 1 opens whole.

data/format_1.zip was made by commit 3f1f641 from three students of the sample class, with the
bundled assignment. It has the class, the results folder without its pages, what that commit
exported from it, and an older copy of marks.csv. Two marks in marks.csv have not been read in.
"""

import csv
import multiprocessing
import os
import shutil
import signal
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from autograder.assignment.folder import Assignment, bundled_root
from autograder.course.folder import ResultsFolder
from autograder.course.grades import read_grades
from autograder.course.run import grade_class
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.model import Outcome, Result
from autograder.reports.sheets import points_cell
from tests.course.small_course import (
    A_DAY_LATE,
    enter_marks,
    gradescope,
    rows_of,
    save_rows,
    work,
    write,
)


@pytest.fixture
def old(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "data/format_1.zip", tmp_path)
    return tmp_path


def assert_same_as_format_1(old):
    cards = read_grades(old / "results").cards.values()
    totals = [points_cell(card.total) if card.status == "graded" else "" for card in cards]
    exported = rows_of(old / "exported.csv")
    assert [(card.student, card.name) for card in cards] == [
        (row["student"], row["name"]) for row in exported
    ]
    assert totals == [row["total"] for row in exported] == ["43.5", "", "48.5", "1"]
    assert [
        [card.student, *("" if s.mark.is_stale else points_cell(s.points) for s in card.scores), ""]
        for card in cards
    ] == list(csv.reader((old / "scores.csv").read_text().splitlines()))


def row_of(old, student, question):
    rows = rows_of(old / "results/marks.csv")
    return next(row for row in rows if (row["student"], row["question"]) == (student, question))


def regrade(old):
    """With an engine that reads every answer in its own new way. Gives the flagged marks."""
    assignment = Assignment.load(bundled_root())

    def engine(jobs, on_result):
        for job in jobs:
            outcome = Outcome("review", answer="Split in another place.")
            on_result(job, Result(dict.fromkeys(assignment.questions, outcome)))

    grade_class(assignment, [old / "class"], old / "results", engine)
    rows = rows_of(old / "results/marks.csv")
    return {(row["student"], row["question"]) for row in rows if row["flag"]}


def test_it_exports_the_same_and_keeps_everything(old):
    before = {path: path.read_bytes() for path in (old / "results/.autograder").rglob("*.*")}
    for _ in range(2):
        assert_same_as_format_1(old)
    assert all(path.read_bytes() == content for path, content in before.items())
    row = row_of(old, "s001", "vc.line.why")
    assert (row["mark"], row["comment"], row["Marker"]) == ("2.5", "Name the labelling.", "ta1")
    assert row_of(old, "s002", "evaluate")["flag"].startswith("The answer changed since")
    with closing(Store(ResultsFolder(old / "results").store)) as store:
        history = store.entries("s001", "vc.line.why")
    assert [each.award.points for each in history if each.award] == [1, 2.5]


def test_the_extension_counts_once_the_flags_are_answered(old):
    read_grades(old / "results")
    marks = old / "results/marks.csv"
    save_rows(marks, [row | {"flag": ""} for row in rows_of(marks)])
    card = read_grades(old / "results").cards["s002"]
    assert card.status == "graded" and card.penalty.note.startswith("Late by 6 h")


def test_a_folder_that_cannot_be_written_to_exports_too(old, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)  # As root, no file mode would do.
    before = {path: path.stat().st_mtime_ns for path in old.rglob("*")}
    assert_same_as_format_1(old)
    assert {path: path.stat().st_mtime_ns for path in old.rglob("*")} == before


def test_a_kill_at_any_point_loses_nothing(old):
    def killed(at):
        steps, real = count(), Store._one

        def step(*arguments):
            if next(steps) == at:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments)

        Store._one = step
        read_grades(old / "results")

    shutil.copytree(old / "results", old / "untouched")
    for at in count(0, 7):
        child = multiprocessing.get_context("fork").Process(target=killed, args=[at])
        child.start()
        child.join()
        assert_same_as_format_1(old)
        if child.exitcode == 0:
            break
        shutil.rmtree(old / "results")
        shutil.copytree(old / "untouched", old / "results")
    assert at > 40


def test_an_old_copy_of_the_sheet_adds_its_own_edits_and_undoes_none(old):
    read_grades(old / "results")
    shutil.copy(old / "older_marks.csv", old / "results/marks.csv")
    assert "later ones stand: s001 vc.line.why" in "".join(read_grades(old / "results").warnings)
    assert_same_as_format_1(old)
    enter_marks(old / "older_marks.csv", ("s001", "vc.line.why", 3), ("s004", "vc.plane", 2))
    shutil.copy(old / "older_marks.csv", old / "results/marks.csv")
    cards = read_grades(old / "results").cards
    assert (cards["s001"].status, cards["s004"].total) == ("review", 3)
    assert "2.5 (marks.csv) and 3" in row_of(old, "s001", "vc.line.why")["flag"]


def test_its_sheet_in_a_new_folder_loses_no_extension(course):
    course.hand_in(gradescope((["s001"], A_DAY_LATE, work())))
    course.grade()
    course.mark(("s001@example.edu", "proof", 4))
    rows = [row | {"seen": row["seen"].partition("/")[0]} for row in rows_of(course.marks)]
    shutil.rmtree(course.out)
    save_rows(write(course.out, {}) / "marks.csv", rows)
    for _ in range(2):
        with pytest.raises(StaffError, match="--extensions"):
            course.grade()
    extensions = course.sheet("student,days\ns001@example.edu,2\n")
    assert course.totals(extensions=extensions) == {"s001@example.edu": ("graded", "10")}


def test_a_regrade_flags_no_mark_on_unchanged_work(old):
    for _ in range(2):
        assert regrade(old) == {("s002", "evaluate"), ("s002", "hours late")}
    assert row_of(old, "s001", "vc.line.why")["mark"] == "2.5"
    assert row_of(old, "s003", "get_fold")["mark"] == "2"
    assert row_of(old, "s003", "vc.line")["mark"] == "1"


@pytest.mark.parametrize("is_regraded_first", [False, True])
@pytest.mark.parametrize(
    ("file", "flagged", "sound"),
    [
        ("s003/hw4.pdf", ("s003", "vc.line"), ("s001", "vc.line.why")),
        ("s003/folds.csv", ("s003", "get_fold"), ("s001", "evaluate")),
        ("s001/cv.py", ("s001", "evaluate"), ("s001", "vc.line.why")),
    ],
)
def test_a_regrade_flags_marks_on_changed_work(old, is_regraded_first, file, flagged, sound):
    if is_regraded_first:
        regrade(old)
    path = old / "class" / file
    path.write_text(path.read_text().replace("e", "E").replace("1", "7"))
    flags = regrade(old)
    assert flagged in flags and sound not in flags
