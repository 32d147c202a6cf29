import pytest

from autograder.errors import StaffError
from tests.course.small_course import A_DAY_LATE, ON_TIME, RIGHT, gradescope, rows_of, work

FULL = work(proof="")
GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework 1 (77)
    Points Possible,,,,,10.00
"001, Student",11,12,s001,A,
"002, Student",12,11,s002,A,
"Student, Test",99,,0abc,A,
"""


@pytest.fixture
def late(course):
    course.hand_in(gradescope((["s001"], ON_TIME, FULL), (["s002"], A_DAY_LATE, FULL)))
    return course


@pytest.mark.parametrize(
    "text",
    [
        "student,name\n00123,Student 123\ns002,Student 002\n",
        "\ufeffList;;\r\n\r\nFirst Name;Last Name;ID\r\nStudent;123;123\n;;\nStudent;002;s002",
        "Name\tEmail\tSID\nStudent 123\ta@example.edu\t00123\nStudent 002\tb@example.edu\ts002\n",
    ],
)
def test_those_who_handed_in_nothing_get_a_row_in_later_runs_too(course, text):
    course.hand_in({"00123": FULL})
    for grades in (course.grade(roster=course.sheet(text)), course.grade()):
        assert [(id_, row["name"], row["status"], row["total"]) for id_, row in grades.items()] == [
            ("00123", "Student 123", "graded", "6"),
            ("s002", "Student 002", "missing", "0"),
        ]


def test_a_canvas_gradebook_is_a_roster(course):
    course.hand_in({"student001_11_901_model.py": RIGHT})
    grades = course.grade(roster=course.sheet(GRADEBOOK))
    assert [(id_, row["name"]) for id_, row in grades.items()] == [
        ("11", "001, Student"),
        ("12", "002, Student"),
    ]


def test_a_canvas_group_is_found_by_its_name_and_a_tutorial_group_is_not(course):
    course.hand_in({"team1_11_901_model.py": RIGHT, "student003_13_902_model.py": RIGHT})
    roster = course.sheet("canvas_user_id,group_name\n11,Team 1\n12,Team 1\n13,Mon\n14,Mon\n")
    assert [total for _, total in course.totals(roster=roster).values()] == ["4", "4", "4", "0"]


def test_work_handed_in_on_paper_can_be_marked(course):
    course.hand_in({"s001": FULL})
    course.grade(roster=course.sheet("student\ns001\ns002\n"))
    course.mark(("s002", "proof", 3))
    assert course.totals()["s002"] == ("graded", "3")


@pytest.mark.parametrize(
    ("option", "text", "problem"),
    [
        ("roster", "student\ns001\n\nS001\n", "row 4: S001 is already in row 2"),
        ("roster", "s001\ns002\n", "no header row"),
        ("roster", "student\ncafé".encode("cp1252"), "sheet.csv is not UTF-8"),
        ("extensions", "student,due\ns002,2027-03-16 23:00\n", "row 2: .* has no zone"),
        ("extensions", "student,due\ns002,2026-03-16 23:00 UTC\n", "row 2: .* before"),
        ("extensions", "student,due\ns002,2027-03-16 23:00 America/Indiana\n", "unknown time zone"),
        ("extensions", "student,hours\ns002,two\n", "row 2: expected a number of hours"),
        ("extensions", "student,days\n00002,1\ns002@example.edu,2\n", "row 3: .* in row 2"),
        ("extensions", "student,extension\ns002,2\n", "needs a column"),
    ],
)
def test_a_bad_sheet_is_refused_before_grading_and_not_kept(late, option, text, problem):
    with pytest.raises(StaffError, match=problem):
        late.grade(**{option: late.sheet(text)})
    assert not late.jobs and not (late.out / f"{option}.csv").exists()


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("student,hours\ns002@example.edu,24\n", "6"),
        ("student,hours\ns002@example.edu,23.9\n", "3"),
        ("student,hours\ns002@example.edu,2.4E+01\n", "6"),
        ("Email;Days\nS002@example.edu;1,5\n", "6"),
        ("sid,due\n2,2027-03-15 00:00 America/New_York\n", "6"),
        # The clocks go forward that night, so this is 23 hours after the deadline.
        ("sid,due\n2,2027-03-14 23:00 America/New_York\n", "3"),
    ],
)
def test_an_extension_given_later_runs_no_code_and_is_remembered(late, text, total):
    assert late.totals()["s002@example.edu"] == ("graded", "3")
    for grades in (late.grade(extensions=late.sheet(text)), late.grade()):
        assert (grades["s002@example.edu"]["total"], late.jobs) == (total, [])


def test_an_extension_by_student_number_is_not_for_that_canvas_id(course):
    course.hand_in({f"student_LATE_{id_}_901_model.py": RIGHT for id_ in (11, 12)})
    course.grade(roster=course.sheet(GRADEBOOK))
    course.mark(("11", "hours late", 1), ("12", "hours late", 1))
    totals = course.totals(extensions=course.sheet("sid,hours\n12,1\n"))
    assert totals == {"11": ("graded", "4"), "12": ("graded", "2")}


def test_an_extension_for_nobody_is_reported(late, capsys):
    late.grade(extensions=late.sheet("student,days\ns020@example.edu,1\n"))
    assert "unknown students: s020@example.edu (row 2)" in capsys.readouterr().out


def test_an_extension_with_no_length_is_reported(late, capsys):
    late.grade(extensions=late.sheet("student,days\ns002@example.edu,\n"))
    assert "or `due` for: s002@example.edu (row 2)" in capsys.readouterr().out


def test_a_cap_shows_as_the_factor_that_it_comes_to(late):
    late.configure("factor: 1/2", "cap: 1/2")
    row = late.grade()["s002@example.edu"]
    assert (row["total"], row["late_factor"], row["fit"]) == ("5", "0.8333", "4")


@pytest.mark.parametrize(("hours", "total"), [(0, "4"), (10, "4"), (11, "2"), (58, "0")])
def test_staff_are_asked_how_late_and_the_extension_still_counts(course, hours, total):
    course.hand_in({"student001_LATE_11_901_model.py": RIGHT})
    assert course.totals(extensions=course.sheet("id,hours\n11,10\n"))["11"][0] == "review"
    assert [row["question"] for row in rows_of(course.marks)] == ["hours late"]
    course.mark(("11", "hours late", hours))
    assert course.totals()["11"] == ("graded", total)
    course.hand_in({"student001_LATE_11_901_model.py": RIGHT + "# Later still."})
    assert course.totals()["11"][0] == "review"


@pytest.mark.parametrize(
    ("extension", "note"),
    [
        ("", "Late by 24 h 0 min for the deadline of 2027-03-13 23:00 America/New_York"),
        # The clocks go forward that night.
        ("12,", "Late by 12 h 0 min for the deadline of 2027-03-14 12:00 America/New_York"),
        (
            ",2027-03-16 09:00 +01:00",
            "On time for the extended deadline of 2027-03-16 09:00 UTC+01",
        ),
    ],
)
def test_a_students_own_deadline_is_shown_with_their_lateness(late, extension, note):
    late.grade(extensions=late.sheet(f"student,hours,due\ns002@example.edu,{extension}\n"))
    for path in [*(late.out / "students/s002@example.edu").iterdir(), late.out / "report.html"]:
        assert note in path.read_text("utf-8")
