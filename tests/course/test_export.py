import pytest

from autograder.course.export import export
from autograder.errors import StaffError
from tests.course.small_course import (
    A_DAY_LATE,
    ON_TIME,
    RIGHT,
    WRONG,
    Course,
    gradescope,
    rows_of,
    work,
)
from tests.course.test_roster_and_lateness import GRADEBOOK


@pytest.fixture
def graded(course):
    course.hand_in(gradescope((["s001"], ON_TIME, work()), (["s002"], A_DAY_LATE, work())))
    course.grade()
    course.mark(("s002@example.edu", "proof", 3))
    return course


def test_new_marks_are_picked_up_and_unmarked_work_is_blank(graded, capsys):
    assert graded.export("csv") == [
        ["student", "name", "Homework 1", "total", "max", "percent", "dropped"],
        ["s001@example.edu", "Student 001", "", "", "", "", ""],
        ["s002@example.edu", "Student 002", "4.5", "4.5", "10", "45", ""],
    ]
    assert "left blank for 1" in capsys.readouterr().err


def test_autolab_gets_scores_before_lateness(graded):
    assert graded.export("autolab") == [
        ["s001@example.edu", "4", "2", "", ""],
        ["s002@example.edu", "4", "2", "3", ""],
    ]


def test_canvas_gets_the_ids_that_are_known(graded):
    assert graded.export("canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1"],
        ["Points Possible", "", "", "", "", "10"],
        ["Student 001", "", "00001", "s001@example.edu", "", ""],
        ["Student 002", "", "00002", "s002@example.edu", "", "4.5"],
    ]


def test_a_canvas_gradebook_gives_ids_and_the_assignment_column(course):
    course.hand_in({"s001.py": RIGHT, "s002.py": WRONG})
    course.grade()
    header, _, *rows = course.export("canvas", roster=course.sheet(GRADEBOOK))
    assert header[-1] == "Homework 1 (77)"
    assert rows == [
        ["001, Student", "11", "12", "s001", "", "4"],
        ["002, Student", "12", "11", "s002", "", "0"],
    ]


def test_a_flagged_mark_is_not_exported(graded):
    graded.hand_in({"assignment_7_export/submission_2": work(proof="New.")})
    graded.grade()
    assert (graded.export("csv")[2][3], graded.export("autolab")[1][3]) == ("", "")


def test_a_part_is_not_exported_as_the_whole(course):
    course.hand_in({"s001": work()})
    course.grade(only=["coding"])
    header, possible, _ = course.export("canvas", roster=course.sheet(GRADEBOOK))
    assert (header[-1], possible[-1]) == ("Homework 1 - only coding", "4")


def test_a_class_graded_by_two_versions_of_the_graders_is_refused(course):
    course.hand_in({"s001": work(), "s002": work(WRONG)})
    course.grade()
    course.key.write_text("5")
    course.grade(course.folder / "s001")
    with pytest.raises(StaffError, match="before the graders changed"):
        course.export("csv")


def test_the_lowest_is_dropped_by_share_and_only_when_all_is_decided(course):
    full, half, waiting = work(proof=""), {"model.py": RIGHT}, work()
    course.hand_in({"s001": half, "s002": full, "s003": waiting})
    course.grade()
    second = Course(course.root / "second")
    second.configure("Homework 1", "Homework 2")
    second.configure("proof: {points: 4", "proof: {points: 14")
    second.hand_in({"s001": full, "s003": full})
    second.grade()
    folders = [course.out, second.out]
    assert course.export("csv", folders, drop_lowest=1)[1:] == [
        ["s001", "", "4", "6", "4", "10", "40", "Homework 2"],
        ["s002", "", "6", "0", "6", "10", "60", "Homework 2"],
        ["s003", "", "", "6", "", "", "", ""],
    ]
    rows = course.export("canvas", folders, drop_lowest=1)
    assert [row[5:] for row in rows[2:]] == [["4", "EX"], ["6", "EX"], ["", "6"]]


def test_bad_usage_is_refused(graded):
    for problem, to, folders, options in [
        ("holds no results", "csv", [graded.folder], {}),
        ("named twice", "csv", [graded.out] * 2, {}),
        ("one assessment", "autolab", [graded.out] * 2, {}),
        ("needs more than 1", "csv", None, {"drop_lowest": 1}),
    ]:
        with pytest.raises(StaffError, match=problem):
            graded.export(to, folders, **options)


def test_a_kept_roster_ties_the_folders_together(course):
    first, second = course.root / "first", course.root / "second"
    course.out = first
    course.hand_in({"11": work(proof=""), "12": work(proof="")})
    course.grade(roster=course.sheet("id,login\n11,s001\n12,s002\n"))
    course.out, course.folder = second, course.root / "other"
    course.hand_in({"s001": work(proof=""), "s002": work(proof="")})
    course.grade()
    export([first, second], "csv", course.root / "term.csv")
    assert [row["total"] for row in rows_of(course.root / "term.csv")] == ["12", "12"]


def test_new_weights_that_are_not_yet_applied_are_pointed_out(graded, capsys):
    export([graded.out], "csv", graded.root / "term.csv")
    assert "has changed" not in capsys.readouterr().err
    graded.configure("sum: {points: 2}", "sum: {points: 3}")
    export([graded.out], "csv", graded.root / "term.csv")
    assert "grading.yaml has changed" in capsys.readouterr().err


def test_the_sections_that_grading_yaml_names_are_the_whole(course):
    course.configure("seed: 1", "seed: 1\nonly: [coding]")
    course.hand_in({"s001": work(), "s002": work()})
    course.grade()
    export([course.out], "csv", course.root / "term.csv")
    assert "Homework 1" in rows_of(course.root / "term.csv")[0]
