"""The real command and the bundled assignment, from the platform's download to the gradebook."""

import shutil
import subprocess
import sys

from autograder.assignment.folder import bundled_root
from tests.course.small_course import (
    A_DAY_LATE,
    ON_TIME,
    enter_marks,
    gradescope,
    rows_of,
    write,
    zipped,
)
from tests.support import AUTOGRADER, succeed

# Makes the reference return the root of the error, as one student does.
WRONG_KEY = """
_squared_error = evaluate


def evaluate(X_train, X_test, y_train, y_test, alpha):
    return _squared_error(X_train, X_test, y_train, y_test, alpha) ** 0.5
"""
PROOF = "## vc.line\n2\n## vc.line.why\nNo half-line gives +, -, +.\n"


def test_download_grade_mark_extend_fix_a_grader_regrade_export(tmp_path):
    def autograder(*arguments):
        command = [sys.executable, "-m", "autograder", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def grades(*columns):
        rows = rows_of(tmp_path / "results/grades.csv")
        return [tuple(row[column] for column in columns) for row in rows]

    source = bundled_root()
    for name in ("reference", "student_template"):
        shutil.copytree(source / name, tmp_path / name)
    settings = (source / "grading.yaml").read_text() + "only: [cv, vc]\n"
    solution = (source / "reference/cv.py").read_text()
    download = gradescope(
        (["s001", "s002"], ON_TIME, {"hw4": {"CV.py": solution, "answers.md": PROOF}}),
        (["s003"], A_DAY_LATE, {"cv.py": solution + WRONG_KEY}),
    )
    files = {
        "grading.yaml": settings.replace("late:\n", "late:\n  due: 2027-03-13 23:00 -05:00\n"),
        "reference/cv.py": solution + WRONG_KEY,
        "download.zip": zipped(download),
        "roster.csv": "Email\n" + "".join(f"s00{n}@example.edu\n" for n in (1, 2, 3, 4)),
        "extensions.csv": "student;days\ns003@example.edu;1,5\n",
    }
    write(tmp_path, files)

    autograder("grade", "download.zip", "--roster", "roster.csv")
    assert grades("status", "evaluate", "vc.line.why", "late_factor") == [
        ("review", "0", "", "1"),
        ("review", "0", "", "1"),
        ("graded", "3", "0", "0.5"),
        ("missing", "0", "0", "1"),
    ]

    enter_marks(tmp_path / "results/marks.csv", ("s001@example.edu", "vc.line.why", 2.5))
    assert "Graded 0 of 3" in autograder("grade", "download.zip", "--extensions", "extensions.csv")
    assert grades("status", "total")[1:3] == [("graded", "23.5"), ("graded", "20")]

    write(tmp_path, {"reference/cv.py": solution})
    printed = autograder("grade", "download.zip")
    lost = printed.index("evaluate 3 -> 0: s003@example.edu")
    assert lost < printed.index("evaluate 0 -> 3: s001@example.edu, s002@example.edu")

    assert autograder("export", "results", "--to", "canvas").splitlines()[1:] == [
        "Points Possible,,,,,50",
        "Student 001,,00001,s001@example.edu,,26.5",
        "Student 002,,00002,s002@example.edu,,26.5",
        "Student 003,,00003,s003@example.edu,,17",
    ]


def test_a_class_for_another_assignment_is_noticed(tmp_path):
    work = {
        f"s00{n}": {"ridge.py": f"def fit(): return {n}", "answers.md": "## q1"} for n in (1, 2)
    }
    write(tmp_path / "class", work)
    graded = succeed(AUTOGRADER, "grade", "class", "--only", "pac", cwd=tmp_path)
    assert "pass --assignment DIR" in graded.stdout
