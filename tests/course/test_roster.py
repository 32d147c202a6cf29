"""Rosters as people save them, and whose row is whose."""

from datetime import datetime

import pytest
from openpyxl import Workbook

from autograder.errors import StaffError
from tests.course.small_course import A_DAY_LATE, RIGHT, gradescope, work

# The option that would silence this needs a python-calamine that has no build for Python 3.10.
pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

FULL = work(proof="")


def workbook(path, **tabs):
    book = Workbook()
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    book.save(path)
    return path


def people(grades):
    return [(id_, row["name"], row["status"]) for id_, row in grades.items()]


def test_a_canvas_gradebook_with_names_in_two_columns(course):
    course.hand_in({"student001_11_901_model.py": RIGHT})
    roster = course.sheet(
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Homework 1 (77)\n"
        ",,,,,,Manual Posting\n    Points Possible,,,,,,10.00\n"
        "001,Student,11,12,s001,A,\n002,Student,12,11,s002,A,\nStudent,Test,99,,0abc,A,\n"
    )
    assert people(course.grade(roster=roster)) == [
        ("11", "001, Student", "graded"),
        ("12", "002, Student", "missing"),
    ]


def test_a_canvas_gradebook_with_its_columns_moved(course):
    course.hand_in({"student001_11_901_model.py": RIGHT})
    roster = course.sheet("Section,SIS User ID,ID,Student\nA,12,11.0,One\nA,11,12,Two\n")
    assert people(course.grade(roster=roster)) == [
        ("11", "One", "graded"),
        ("12", "Two", "missing"),
    ]


def test_workbooks_are_read_and_kept(course):
    course.hand_in(gradescope((["s001"], A_DAY_LATE, FULL)))
    rows = [[], ["Class list"], [None, "SID", "Name"], [None, 1, "A"], [None, 123456789012, "B"]]
    roster = workbook(course.root / "roster.xlsx", notes=[["Spring"]], students=rows)
    extensions = workbook(course.root / "extensions.xlsx", days=[["sid", "days"], [1, 1.5]])
    for grades in (course.grade(roster=roster, extensions=extensions), course.grade()):
        assert [(id_, row["name"], row["total"]) for id_, row in grades.items()] == [
            ("123456789012", "B", "0"),
            ("s001@example.edu", "A", "6"),
        ]


def test_a_workbook_that_is_unclear_is_refused(course):
    course.hand_in(gradescope((["s001"], A_DAY_LATE, FULL)))
    path, rows = course.root / "sheet.xlsx", [["student"], ["s001"]]
    with pytest.raises(StaffError, match="'monday' and 'tuesday'"):
        course.grade(roster=workbook(path, monday=rows, tuesday=rows))
    with pytest.raises(StaffError, match=r"row 2: .* has no zone"):
        course.grade(extensions=workbook(path, a=[["sid", "due"], [1, datetime(2027, 4, 1, 9)]]))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(StaffError, match="damaged"):
        course.grade(roster=path)


@pytest.mark.parametrize(
    "last",
    [
        ",Total,,",
        ",,TOTAL:,",
        ",2,Total,",
        "Total,2,,",
        ",Total: 2 students,,",
        ",Average,,",
        ",Printed on 1 March,,\n,N = 2,,",
    ],
)
def test_a_total_row_is_named_and_is_no_student(course, capsys, last):
    course.hand_in({"s001": FULL})
    roster = course.sheet(f"No.,student,first name,last name\n1,s001,A,\n2,s002,B,Sum\n{last}\n")
    assert list(course.grade(roster=roster)) == ["s001", "s002"]
    assert "is no student" in " ".join(capsys.readouterr().out.split())


def test_a_platforms_number_is_not_someones_student_number(course):
    course.hand_in({f"x_{id_}_901_model.py": RIGHT for id_ in (11, 12, 13)})
    grades = course.grade(roster=course.sheet("sid,name\n12,Other\n500,Another\n"))
    assert [row for row in people(grades) if row[1] == "Other"] == [("sid 12", "Other", "missing")]


def test_brightspace_is_matched_by_name_but_not_among_namesakes(course):
    names = {"1": "Zoe ONeil", "2": "s002 Student Two", "3": "Same Name"}
    course.hand_in({f"{id_}-7 - {name} - Mar 9, 2027 900 AM": FULL for id_, name in names.items()})
    rows = ["#s001,O'Neil,Zo\u00eb,", "#s002,Two,Student,", "#s003,Name,Same,", "#s004,Name,Same,"]
    text = "\n".join(["Username,Last Name,First Name,Brightspace ID", *rows])
    assert list(course.grade(roster=course.sheet(text))) == ["1", "2", "3", "s003", "s004"]
    assert list(course.grade(roster=course.sheet(text + "3"))) == ["1", "2", "3", "s003"]
