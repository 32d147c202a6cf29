"""Who gets a row, in folders and archives that no platform made."""

import os

import pytest

from autograder.errors import StaffError
from tests.course.small_course import RIGHT, TEMPLATE, WRONG, answers, zipped

GOOD, BAD = {"model.py": RIGHT}, {"model.py": WRONG}
WRITTEN = {"answers.md": answers()}
STRAYS = {"README.md": "## sum", ".DS_Store": "", "roster.csv": "student", "hw1.pdf": ""}
TWO = {"s001": "4", "s002": "0"}


def fit(grades):
    return {student: row["fit"] for student, row in grades.items()}


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ({"s001": GOOD, "s002": BAD} | STRAYS, TWO),
        ({"s001": GOOD, "s002": BAD} | TEMPLATE, TWO),
        ({"s001": {"hw1": GOOD}, "s002.zip": zipped({"any": BAD})}, TWO),
        ({"s001.py": RIGHT, "s002.py": WRONG, "given.py": ""} | STRAYS, TWO),
        ({"s001_model.py": RIGHT, "s001_answers.md": answers(), "s002_model.py": WRONG}, TWO),
        ({"term": {"s001": GOOD, "s002": BAD}}, TWO),
        ({"all.zip": zipped({"term": {"s001": GOOD, "s002": BAD}})} | STRAYS, TWO),
        ({"s001": GOOD, "s001.zip": zipped(GOOD), "s002": BAD}, TWO),
        ({"s001": GOOD | {"pyvenv.cfg": ""}, "s002": BAD, "env": {"pyvenv.cfg": ""}}, TWO),
        ({"a_27_3_model.py": RIGHT, "b_27_3_model.py": WRONG}, {"a_27_3": "4", "b_27_3": "0"}),
        ({"s001": GOOD}, {"s001": "4"}),
        ({"27_3_1_a.py": RIGHT, "27_3_1_b.py": WRONG}, {"27_3_1_a": "4", "27_3_1_b": "0"}),
        ({"s001.py": RIGHT}, {"s001": "4"}),
        ({"s001.zip": zipped(GOOD), "s002.rar": "Rar!"}, {"s001": "4", "s002": ""}),
        (GOOD | {"old": BAD, "figures": {"a.png": ""}, "run_2027_01_x.csv": ""}, {"class": "4"}),
        ({"hw1": GOOD, "Scan of my proofs.pdf": ""}, {"class": "4"}),
        ({"code": GOOD, "written": {"answers.md": answers()}}, {"class": "4"}),
        (GOOD | {"__init__.py": "", "a": GOOD, "b": GOOD, "cases": BAD}, {"class": "4"}),
        (GOOD | {"a": BAD, "b": BAD, "c": BAD}, {"a": "0", "b": "0", "c": "0"}),
        ({"solution.py": RIGHT, "helpers.py": ""}, {"class": "4"}),
        ({"q1": GOOD, "q2": WRITTEN}, {"class": "4"}),
        ({"Part A": GOOD, "Exercise 2.zip": zipped(WRITTEN)}, {"class": "4"}),
        (GOOD | {"v1": BAD, "v2": BAD, "v3": BAD, "model_old.py": WRONG}, {"class": ""}),
        (GOOD | {"experiments": BAD}, {"class": "4"}),
        ({"s001": GOOD, "s002": WRITTEN}, TWO),
        (WRITTEN | {"ridge": GOOD}, {"class": "4"}),
        (GOOD | {"housing.zip": zipped({"x.csv": "1"})}, {"class": "4"}),
        ({"s001.py": RIGHT, "s002.jpg": "x", "logo.png": "x"}, {"s001": "4", "s002": ""}),
        ({"s001.zip": zipped(BAD), "s001 (1).zip": zipped(GOOD), "s002": BAD}, TWO),
        ({"cs446": {"ab": GOOD, "cd": BAD, "ef": BAD}}, {"ab": "4", "cd": "0", "ef": "0"}),
        ({"ab": GOOD, "cd": BAD}, {"ab": "4", "cd": "0"}),
        ({"s001": GOOD, "s002": BAD, "data": {"x.csv": "1"}, "figures": {}}, TWO),
        ({"s001": GOOD, "s002": BAD, "all.zip": zipped({"s001": GOOD, "s002": BAD})}, TWO),
        ({"all.zip": zipped({"s001.pdf": "", "s002.pdf": ""})}, {"s001": "", "s002": ""}),
        (
            {"11_15_2027_a.py": RIGHT, "s2_20271115_2359_model.py": WRONG},
            {"11_15_2027_a": "4", "s2_20271115_2359": "0"},
        ),
    ],
)
def test_a_class_is_told_from_one_submission(course, tree, expected):
    course.hand_in(tree)
    assert fit(course.grade()) == expected


def test_flat_files_with_no_work_in_them_get_0_even_with_two_modules(course):
    course.configure("  theory:", "      more: {points: 1, file: other.py}\n  theory:")
    course.hand_in({"s001.py": RIGHT, "s002.py": TEMPLATE["model.py"], "s003.py": "\n"})
    assert list(course.totals().values()) == [("graded", "4"), ("graded", "0"), ("graded", "0")]


def test_a_wildcard_gives_the_same_rows_as_its_folder(course):
    tree = {"s001": {"Mine": GOOD}, "s002": BAD, "s003.zip": zipped({"x": GOOD, "y": {"a": ""}})}
    tree["s006"] = {"first": GOOD, "second": BAD}
    folder = course.hand_in(tree | {"s004.py": RIGHT, "s005": {}, "README.md": ""})
    expected = TWO | {"s003": "4", "s004": "4", "s005": "0", "s006": ""}
    assert fit(course.grade(*folder.iterdir())) == expected == fit(course.grade())


def test_a_student_under_a_wildcard_cannot_stand_for_others(course):
    folder = course.hand_in({"s001": GOOD, "s002": {"s001": BAD, "s003": BAD}, "data": {}})
    assert list(course.grade(*folder.iterdir())) == ["s001", "s002"]
    course.hand_in({"ab": {"s001": BAD, "s003": BAD}, "cd": GOOD, "ef": GOOD})
    with pytest.raises(StaffError, match="ab could be a class or one student"):
        course.grade(*folder.iterdir())


def test_a_students_own_folder_gives_the_id(course):
    folder = course.hand_in({"s001": {"Mine": GOOD}, "s002": {"Mine": BAD}})
    assert fit(course.grade(*folder.iterdir())) == TWO


def test_lone_files_are_known_by_their_folder(course):
    folder = course.hand_in({"s001": GOOD | {"answers.md": answers()}, "s002": BAD})
    grades = course.grade(*folder.glob("*/*"))
    assert (fit(grades), grades["s001"]["sum"]) == (TWO, "2")


def test_nothing_is_missing_and_the_unusable_is_for_staff(course):
    course.hand_in(
        {"s001": GOOD, "s002": {".DS_Store": ""}, "s003": {"a.pdf": ""}, "s004.zip": "x"}
    )
    (course.folder / "s005.py").symlink_to("s001/model.py")
    statuses = [row["status"] for row in course.grade().values()]
    assert statuses == ["graded", "missing", "review", "review", "review"]


@pytest.mark.parametrize("out", ["results", "results/hw1"])
def test_results_inside_the_class_are_no_student(course, out):
    course.out = course.hand_in({"s001": GOOD, "s002": BAD}) / out
    if out == "results":
        course.out.mkdir()
    assert fit(course.grade()) == TWO == fit(course.grade())


def test_bad_paths_are_refused_before_anything_is_written(course):
    with pytest.raises(StaffError, match="no file or folder"):
        course.grade()
    with pytest.raises(StaffError, match="no submissions"):
        course.grade(course.hand_in({".DS_Store": ""}))
    assert not course.out.exists()
    course.out = course.folder
    with pytest.raises(StaffError, match="among the submissions"):
        course.grade()


def test_one_name_in_two_places_is_two_students(course):
    folder = course.hand_in({"a": {"s001": GOOD, "s002": BAD}, "b": {"s001": BAD, "s003": BAD}})
    grades = course.grade(folder / "a", folder / "b", folder / "a/s002")
    assert fit(grades) == {"a/s001": "4", "b/s001": "0", "s002": "0", "s003": "0"}
    assert len(list((course.out / "students").glob("*/results.json"))) == 4


def test_awkward_ids_stay_apart_and_stay_text(course, capsys):
    names = ["S001", "s001", "=1+1", "[bold]x", "a\x1b[2Jb", os.fsdecode(b"caf\xe9"), "x" * 250]
    course.hand_in(dict.fromkeys(names, GOOD))
    assert {"S001", "s001", "'=1+1", "a%1B[2Jb", "caf%E9"} < set(course.grade())
    assert len({path.name.lower() for path in (course.out / "students").iterdir()}) == len(names)
    printed = capsys.readouterr().out
    assert "[bold]x" in printed and "\x1b" not in printed


@pytest.mark.parametrize("wrap", [lambda tree: tree, lambda tree: {"hw1.zip": zipped(tree)}])
@pytest.mark.parametrize(
    ("tree", "as_class", "as_student"),
    [
        (GOOD | {"s001": GOOD, "s002": BAD}, TWO, ""),
        (GOOD | {"ab": BAD}, {"ab": "0"}, ""),
        (GOOD | {"ab.zip": zipped(GOOD)}, {"ab": "4"}, "4"),
        (GOOD | {"ab.zip": zipped(GOOD), "cd.zip": zipped(BAD)}, {"ab": "4", "cd": "0"}, ""),
        ({"Q1 ridge": GOOD, "Q2 theory": WRITTEN}, {"Q1 ridge": "4", "Q2 theory": "0"}, "4"),
        (GOOD | {"s001": {"a.pdf": ""}, "s002.pdf": ""}, {"s001": "", "s002": ""}, "4"),
        ({"ridge": GOOD, "bounds": WRITTEN}, {"bounds": "0", "ridge": "4"}, "4"),
        ({"ridge": GOOD, "losses": {"a.csv": ""}}, {"losses": "", "ridge": "4"}, "4"),
    ],
)
def test_what_could_be_either_is_refused_until_staff_say(course, wrap, tree, as_class, as_student):
    course.hand_in(wrap(tree))
    with pytest.raises(StaffError, match="`--as class` or `--as student`"):
        course.grade()
    assert not course.out.exists()
    assert fit(course.grade(read_as="class")) == as_class
    assert fit(course.grade(read_as="student")) == {"class": as_student}


@pytest.mark.parametrize("name", ["submissions", "submissions.zip"])
def test_a_class_beside_the_staffs_own_file_is_not_one_student(course, name):
    tree = {"s001": GOOD, "s002": BAD}
    course.hand_in(GOOD | {name: zipped(tree) if name.endswith(".zip") else tree})
    with pytest.raises(StaffError, match=f"model.py, and {name}"):
        course.grade()


def test_staff_can_overrule_the_names(course):
    course.hand_in({"q1": GOOD, "q2": BAD})
    assert fit(course.grade(read_as="class")) == {"q1": "4", "q2": "0"}
    assert fit(course.grade(roster=course.sheet("student\nq1\nq2\n"))) == {"q1": "4", "q2": "0"}


@pytest.mark.parametrize(
    "tree",
    [
        {"lab1": {"s001": GOOD, "s002": BAD}, "lab2": {"s003": GOOD, "s004": BAD}},
        {"mon": {"ab": GOOD, "cd": BAD}, "tue": {"ef": GOOD, "gh": BAD}},
        {"s001": GOOD, "s002": BAD, "late": {"s003": GOOD, "s004": BAD}},
    ],
)
def test_a_class_inside_a_class_is_not_merged_into_one_student(course, tree):
    course.hand_in(tree)
    with pytest.raises(StaffError, match="Name each class as a PATH"):
        course.grade()


def test_a_students_loose_files_are_one_attempt(course):
    course.hand_in(
        {"s001_model.py": RIGHT, "s001_helpers.py": "A = 1", "s001_scan.pdf": ""}
        | {"s002": GOOD, "s002_answers.md": answers(proof="")}
        | {"li.py": RIGHT, "li_wei.py": WRONG}
    )
    assert course.totals() == {
        "li": ("graded", "4"),
        "li_wei": ("graded", "0"),
        "s001": ("review", "4"),
        "s002": ("graded", "6"),
    }
    assert any("helpers.py" in job.submission.files for job in course.jobs)
