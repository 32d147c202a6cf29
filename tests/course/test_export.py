import csv
from contextlib import closing

import pytest

from autograder.course.export import export
from autograder.course.folder import ResultsFolder
from autograder.course.hand_back import export_feedback
from autograder.errors import StaffError
from autograder.marking.marking import Marking
from tests.course.small_course import (
    A_DAY_LATE,
    ON_TIME,
    RIGHT,
    WRONG,
    Course,
    gradescope,
    rows_of,
    work,
    write,
)
from tests.course.test_roster_and_lateness import GRADEBOOK
from tests.intake.test_downloads import MOODLE, WORKSHEET

PROBLEMS = "fit,sum,proof"


def exported(course, to, **options):
    content, notes = export([course.out], to, None, **options)
    return list(csv.reader(content.decode().splitlines())), "\n".join(notes)


def gradebook(course, *cells):
    """Canvas's, for the students 11 to 17."""
    header = GRADEBOOK.splitlines()[:2]
    rows = [f"Student {n},{n},,s0{n},A,{cell}" for n, cell in enumerate(cells or [""] * 7, 11)]
    return course.sheet("\n".join([*header, *rows]))


@pytest.fixture
def graded(course):
    course.hand_in(gradescope((["s001"], ON_TIME, work()), (["s002"], A_DAY_LATE, work())))
    course.grade()
    course.mark(("s002@example.edu", "proof", 3))
    return course


def test_new_marks_are_picked_up_and_unmarked_work_is_blank(graded):
    assert graded.export("csv") == [
        ["student", "name", "Homework 1", "total", "max", "percent", "dropped"],
        ["s001@example.edu", "Student 001", "", "", "", "", ""],
        ["s002@example.edu", "Student 002", "4.5", "4.5", "10", "45", ""],
    ]
    assert "export again: s001@example.edu." in exported(graded, "csv")[1]


def test_autolab_gets_scores_before_lateness(graded):
    assert graded.export("autolab", problems=PROBLEMS) == [
        ["s001@example.edu", "4", "2", "", ""],
        ["s002@example.edu", "4", "2", "3", ""],
    ]


def test_canvas_gets_the_ids_that_are_known(graded):
    assert graded.export("canvas") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Homework 1"],
        ["Points Possible", "", "", "", "", "10"],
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
    assert (graded.export("csv")[2][3], graded.export("autolab", problems=PROBLEMS)[1][3]) == (
        "",
        "",
    )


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
    assert [row[5:] for row in rows[2:]] == [["4", "EX"]]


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


def test_the_sections_that_grading_yaml_names_are_the_whole(course):
    course.configure("seed: 1", "seed: 1\nonly: [coding]")
    course.hand_in({"s001": work(), "s002": work()})
    course.grade()
    export([course.out], "csv", course.root / "term.csv")
    assert "Homework 1" in rows_of(course.root / "term.csv")[0]


@pytest.fixture
def on_canvas(course):
    """11 and 12 are graded, 13 and 14 are in review, and 15 to 17 handed in nothing."""
    course.hand_in(
        {f"student_{id_}_901_model.py": RIGHT for id_ in (11, 12)}
        | {f"student_{id_}_902_scan.pdf": "" for id_ in (13, 14)}
    )
    course.grade(roster=gradebook(course))
    return course


def test_canvas_keeps_what_it_has(on_canvas):
    roster = gradebook(on_canvas, "1.00", "EX", "7.00", "", "EX", "9.50", "")
    rows, notes = exported(on_canvas, "canvas", roster=roster)
    assert {row[1]: row[-1] for row in rows[2:]} == {"11": "4", "17": "0"}
    for note in ["excused: 12, 15.", "again: 13, 14.", "gradebook: 16.", "for: 11 (1.00)."]:
        assert note in notes


def test_a_new_maximum_does_not_change_the_worth_of_a_grade_that_stays(on_canvas):
    def out_of_100(*cells):
        text = gradebook(on_canvas, *cells).read_text()
        return on_canvas.sheet(text.replace("10.00", "100"))

    assert on_canvas.export("canvas", roster=out_of_100("90", ""))[1][-1] == "10"
    with pytest.raises(StaffError, match="--scale"):
        on_canvas.export("canvas", roster=out_of_100("", "", "90"))


def test_no_0_or_blank_is_posted_over_what_we_cannot_see(on_canvas):
    plain = on_canvas.sheet("canvas id\n11\n12\n17\n", "plain.csv")
    for options in ({}, {"roster": plain}, {"roster": gradebook(on_canvas), "columns": ["New"]}):
        rows, notes = exported(on_canvas, "canvas", **options)
        assert {row[1]: row[-1] for row in rows[2:]} == {"11": "4", "12": "4"}
        assert "--roster: 15, 16, 17." in notes


def test_an_excusal_in_an_older_gradebook_is_kept(on_canvas):
    on_canvas.grade(roster=gradebook(on_canvas, "EX", "1.00"))
    rows = on_canvas.export("canvas")
    assert {row[1]: row[-1] for row in rows[2:]} == {"12": "4"}


def test_a_plain_sheet_does_not_count_an_excused_homework_as_0(on_canvas):
    rows, notes = exported(on_canvas, "csv", roster=gradebook(on_canvas, "", "", "", "", "EX", ""))
    assert [row[2:6] for row in rows[5:7]] == [["EX", "0", "0", ""], ["0", "0", "10", "0"]]
    assert "excused: 15." in notes


def test_the_drop_of_an_earlier_export_earns_no_second_one(course):
    course.hand_in({"s001": work(proof="")})
    course.grade()
    second = Course(course.root / "second")
    second.configure("Homework 1", "Homework 2")
    second.hand_in({"s001": work(proof="")})
    second.grade()
    text = GRADEBOOK.replace("(77)", "(77),Homework 2 (78)").replace("s001,A,", "s001,A,EX,")
    content, notes = export([course.out, second.out], "csv", None, 1, course.sheet(text))
    assert "EX,6,6,10,60,Homework 1" in content.decode()
    assert "A homework that is already excused counts as a dropped one for: s001." in notes


def test_a_grade_entered_by_hand_is_neither_erased_nor_dropped(course):
    course.hand_in({"s001": work(proof=""), "s002": work()})
    course.grade()
    second = Course(course.root / "second")
    second.configure("Homework 1", "Homework 2")
    second.hand_in({"s002": work(proof="")})
    second.grade()
    text = GRADEBOOK.replace("(77)", "(77),Homework 2 (78)").replace("s001,A,", "s001,A,,9.00")
    roster = course.sheet(text.replace("s002,A,", "s002,A,7.00,"))
    rows = course.export("canvas", [course.out, second.out], roster=roster, drop_lowest=1)
    assert [row[5:] for row in rows[2:]] == [["EX", "9.00"], ["7.00", "6"]]


def test_no_0_is_posted_while_someones_work_is_unclaimed(course):
    course.hand_in({"s001": work(proof=""), "s02": work(proof="")})
    course.grade(roster=course.sheet(GRADEBOOK))
    rows, notes = exported(course, "canvas", roster=course.sheet(GRADEBOOK))
    assert [row[1] for row in rows[2:]] == ["11"] and "the work of s02" in notes


def test_no_0_is_posted_for_the_other_members_of_a_canvas_group(course):
    course.hand_in({"teama_11_901_model.py": RIGHT})
    course.grade(roster=course.sheet(GRADEBOOK))
    rows, notes = exported(course, "canvas", roster=course.sheet(GRADEBOOK))
    assert [row[1] for row in rows[2:]] == ["11"] and "group_name" in notes
    course.grade(roster=course.sheet("canvas id,group_name\n11,Team A\n12,Team A\n"))
    rows = course.export("canvas", roster=course.sheet(GRADEBOOK))
    assert [(row[1], row[-1]) for row in rows[2:]] == [("11", "4"), ("12", "4")]


def test_a_mistyped_student_number_is_not_exported(course):
    course.hand_in(gradescope((["s001"], ON_TIME, work(proof=""))))
    course.grade()
    roster = course.sheet("email,sid\ns001@example.edu,2\ns002@example.edu,1\n")
    assert [row[2] for row in course.export("canvas", roster=roster)[2:]] == ["2"]


def test_two_canvas_columns_of_one_title(on_canvas):
    roster = on_canvas.sheet(GRADEBOOK.replace("(77)", "(77),Homework 1 (78)"))
    with pytest.raises(StaffError, match="--column"):
        on_canvas.export("canvas", roster=roster)
    header, *_ = on_canvas.export("canvas", roster=roster, columns=["Homework 1 (78)"])
    assert header[-1] == "Homework 1 (78)"


def test_autolab_takes_its_order_from_the_instructor(graded):
    graded.grade(roster=graded.sheet("email\ns003@example.edu\n"))
    for problems in ("", "fit,sum", "fit,sum,proof,sum"):
        with pytest.raises(StaffError, match="--problems"):
            graded.export("autolab", problems=problems)
    names = "".join(f"{name} Score/Feedback, " for name in ("fit", "proof", "style", "sum"))
    assert graded.export("autolab", problems=f"Email, {names}Grade Type") == [
        ["s001@example.edu", "4", "", "", "2", ""],
        ["s002@example.edu", "4", "3", "", "2", ""],
    ]


def test_autolabs_last_version_never_gets_the_scores_of_an_earlier_one(course):
    names = [f"s00{n}@example.edu_{version}_model.py" for n in (1, 2) for version in (9, 10)]
    course.hand_in(dict(zip(names, [RIGHT, WRONG, WRONG, RIGHT], strict=True)))
    course.grade()
    with pytest.raises(StaffError, match=r"them: s001@example\.edu\. Choose Download Final"):
        course.export("autolab", problems=PROBLEMS)
    course.grade(write(course.root / "final", {names[1]: WRONG, names[3]: RIGHT}))
    assert [row[1] for row in course.export("autolab", problems=PROBLEMS)] == ["0", "4"]


def test_moodle_gets_its_worksheet_back(course):
    course.hand_in(MOODLE)
    course.grade()
    with pytest.raises(StaffError, match="Download grading worksheet"):
        course.export("moodle")
    course.grade(roster=course.sheet(WORKSHEET))
    assert course.export("moodle") == [
        ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"],
        ["Participant 21", "Student 001", "4", "10.00", ""],
        ["Participant 22", "Student 002", "2", "10.00", ""],
        ["Participant 23", "Student 003", "0", "10.00", ""],
    ]
    by_hand = WORKSHEET.replace('"No submission",', '"No submission",70').replace("10.00", "100")
    with pytest.raises(StaffError, match="out of 10, but out of 100"):
        course.export("moodle", roster=course.sheet(by_hand))
    rows = course.export("moodle", roster=course.sheet(by_hand), scale=True)
    assert [row[2] for row in rows[1:]] == ["40", "20"]


def test_moodle_would_pass_over_a_grade_with_extra_credit(course):
    course.configure("sum: {points: 2}", "sum: {points: 2, extra_credit: true}")
    course.hand_in({"Student 001_21_assignsubmission_file": work()})
    course.grade(roster=course.sheet(WORKSHEET.replace("10.00", "8")))
    course.mark(("21", "proof", 4))
    rows, notes = exported(course, "moodle")
    assert rows[1][2] == "8" and "above the maximum" in notes


def test_brightspace(course):
    uploads = {"31-7 - Student 001": work(proof=""), "32-7 - Student 002": work()}
    course.hand_in({f"{name} - Mar 9, 2027 900 AM": files for name, files in uploads.items()})
    course.grade()
    with pytest.raises(StaffError, match="No id of student 31"):
        course.export("brightspace")
    item = "Homework 1 Points Grade <Numeric MaxPoints:10 Weight:5>"
    rows = [f"#0{n},#s00{n},00{n},Student,{cell},#" for n, cell in enumerate(["", "", "8", ""], 1)]
    header = f"OrgDefinedId,Username,Last Name,First Name,{item},End-of-Line Indicator"
    roster = course.sheet("\n".join([header, *rows]))
    course.grade(roster=roster)
    assert course.export("brightspace", roster=roster) == [
        ["OrgDefinedId", "Username", item, "End-of-Line Indicator"],
        ["#01", "#s001", "6", "#"],
        ["#04", "#s004", "0", "#"],
    ]
    assert course.export("brightspace")[1:] == [["#01", "#s001", "6", "#"]]


@pytest.mark.parametrize("maximum", ["MaxPoints:20", "MAXPOINTS:20", "Max Points: 20"])
def test_brightspaces_maximum_is_read_however_it_is_spelt(course, maximum):
    course.hand_in({"31-7 - Ada Nowak - Mar 9, 2027 900 AM": work(proof="")})
    header = f"Username,Last Name,First Name,Homework 1 Points Grade <Numeric {maximum}>"
    roster = course.sheet(f"{header}\n#ada,Nowak,Ada,")
    course.grade(roster=roster)
    assert course.export("brightspace", roster=roster, scale=True)[1][2] == "12"


def test_folders_are_not_joined_by_two_platforms_numbers(course):
    course.hand_in({"a_21_901_model.py": RIGHT, "b_22_902_model.py": RIGHT})
    course.grade()
    second = Course(course.root / "second")
    second.hand_in(MOODLE)
    second.grade(roster=course.sheet(WORKSHEET))
    folders = [course.out, second.out]
    with pytest.raises(StaffError, match="Give a --roster"):
        course.export("csv", folders)
    roster = course.sheet("canvas id,email\n22,s001@example.edu\n21,s002@example.edu\n")
    rows = course.export("csv", folders, roster=roster)
    assert [(row[0], row[3]) for row in rows[1:3]] == [("21", "2"), ("22", "4")]


@pytest.mark.parametrize("name", ["Student 001", "Team 1"])
def test_a_deadline_set_after_grading_cannot_pass_for_on_time(course, name):
    course.configure("due: 2027", "# due: 2027")
    course.hand_in({f"31-7 - {name} - Mar 14, 2027 900 AM": work(proof="")})
    course.grade(roster=course.sheet("Username,Name,Group\ns001,Student 001,Team 1\n"))
    course.configure("# due: 2027", "due: 2027")
    with pytest.raises(StaffError, match="before it had a deadline"):
        course.export("csv")
    with pytest.raises(StaffError, match="before it had a deadline"):
        export_feedback(course.out, course.root / "feedback.zip")
    with closing((marking := Marking(ResultsFolder(course.out))).store):
        assert "before it had a deadline" in marking.warnings[0]
    course.grade()
    assert course.export("csv")[1][2] == "3"
