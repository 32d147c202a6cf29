"""What must hold on Gradescope and on Autolab alike, on a small assignment made to test it."""

import shutil
import zipfile

import pytest

from tests.deploy.platforms import DUE, feedback_and_scores, on_autolab, on_gradescope, seen_at_once
from tests.support import AUTOGRADER, IS_ROOT, succeed, write

SETTINGS = """
format: 1
title: Small
seed: 1
late:
  steps: [{under_hours: 48, factor: 1/2}]
packages: [numpy, scaling]
sections:
  code:
    questions:
      scale: {points: 2, file: homework.py, visibility: after_due_date}
      twice: {points: 3, file: homework.py, depends_on: [scale]}
  written:
    questions:
      number: {points: 1}
"""
SOLUTION = """
import scaling
def scale(x): return scaling.FACTOR * x
def twice(x): return 2 * scale(x)
"""
# Every answer is read alike, and the key then does all that a key can.
GRADERS = """
from autograder import assert_close, grades
@grades("scale")
def test_scale(student, reference, case): assert_close(student.scale(*case), reference.scale(*case))
@grades("twice")
def test_twice(student, reference, case): assert_close(student.twice(*case), reference.twice(*case))
@grades("number")
def test_number(answer, keys): return keys.number(answer.text)
"""
KEYS = """
import os
from autograder import Verdict
def number(text):
    print("Comparing with 7")
    os.write(2, b"Comparing with 7")
    if text == "crash": raise ValueError("Nearly 7")
    if text == "doubt": return Verdict.undecided("Nearly 7")
    return Verdict.right() if text == "7" else Verdict.wrong("Not 7")
"""
ASSIGNMENT = {
    "grading.yaml": SETTINGS,
    "reference/homework.py": SOLUTION,
    "reference/answers.md": "## number\n7\n",
    "reference/keys.py": KEYS,
    "reference/cases/homework.py": "scale = twice = lambda rng, _: [(1 + rng.random(3),)] * 2",
    "reference/graders/test_homework.py": GRADERS,
    "student_template/homework.py": "def scale(x): pass\ndef twice(x): pass\n",
    "student_template/answers.md": "## number\n",
}
RIGHT = {"homework.py": SOLUTION, "answers.md": "## number\n7\n"}
# They differ from RIGHT only in verdicts that are shown later.
OTHERS = {
    "wrong": {"homework.py": SOLUTION.replace("* x", "+ x"), "answers.md": "## number\n8\n"},
    "doubt": RIGHT | {"answers.md": "## number\ndoubt\n"},
    "crash": RIGHT | {"answers.md": "## number\ncrash\n"},
}


def library(folder, version):
    """An installed library, whose value is its version. Returns the environment that has it."""
    about = f"scaling-{version}.dist-info"
    files = {
        "scaling.py": f"FACTOR = {version}",
        f"{about}/METADATA": f"Name: scaling\nVersion: {version}\n",
        f"{about}/RECORD": "scaling.py,,\n",
    }
    return {"PYTHONPATH": str(write(folder / f"libraries-{version}", files))}


@pytest.fixture(scope="module")
def env(open_folder):
    """Builds the bundles, with the library that it returns."""
    home, env = write(open_folder / "assignment", ASSIGNMENT), library(open_folder, 2)
    for target in ("gradescope", "autolab"):
        command = ["build", target, "--only=code", "--only=written", "--out", open_folder / target]
        succeed(AUTOGRADER, *command, cwd=home, env=env)
    return env


def gradescope(folder, name, files, env):
    return on_gradescope(folder / "gradescope", folder / f"gradescope-{name}", files, **env)


def autolab(folder, name, files, env):
    work = write(folder / f"work-{name}", files)
    with open(shutil.make_archive(work, "zip", work), "rb") as handin:
        files = {"handin.zip": handin.read()}
    return on_autolab(folder / "autolab", folder / f"autolab-{name}", files, **env)


def test_gradescope_shows_nothing_that_depends_on_a_later_verdict(open_folder, env):
    right = gradescope(open_folder, "right", RIGHT, env)
    others = {name: gradescope(open_folder, name, files, env) for name, files in OTHERS.items()}
    for results in others.values():
        assert seen_at_once(results) == seen_at_once(right)
    assert [each["score"] for each in (right, *others.values())] == [6, 3, 5, 5]
    for name in ("doubt", "crash"):
        (label,) = (test for test in others[name]["tests"] if "PROVISIONAL" in test["output"])
        assert label["visibility"] == "after_published"
        assert "PROVISIONAL" in others[name]["stdout"]
    assert "Nearly 7" in others["crash"]["stdout"]


def test_autolab_shows_nothing_that_depends_on_a_later_verdict(open_folder, env):
    right = autolab(open_folder, "right", RIGHT, env)
    for name, files in OTHERS.items():
        assert autolab(open_folder, name, files, env) == right
    assert feedback_and_scores(right)[1] == {"twice": 3}
    assert "Comparing" not in right


@pytest.mark.parametrize(
    ("created_at", "extension", "score"),
    [
        ("2027-03-02T08:00:00.000000Z", None, 3),
        ("2027-03-03T23:59:00.000000-08:00", None, 0),
        ("2027-03-03T23:59:00.000000-08:00", "2027-03-04T00:00:00.000000-08:00", 6),
    ],
    ids=["late", "too-late", "extended"],
)
def test_lateness_on_gradescope(open_folder, env, created_at, extension, score):
    users = [{"assignment": {"due_date": extension}}, {"name": "Student 002"}]
    metadata = {"created_at": created_at, "assignment": {"due_date": DUE}, "users": users}
    results = gradescope(open_folder, f"late-{score}", RIGHT, env | {"metadata": metadata})
    assert results["score"] == score
    assert [test["score"] for test in results["tests"] if "score" in test] == [2, 3, 1]
    assert ("deadline of 2027-03-01 23:59" in results["output"]) == (score < 6)


@pytest.mark.parametrize("metadata", [None, {"assignment": {"due_date": DUE}}])
def test_a_score_whose_lateness_is_unknown_is_not_final(open_folder, env, metadata):
    name = f"unknown-{bool(metadata)}"
    results = gradescope(open_folder, name, RIGHT, env | {"metadata": metadata})
    assert (results["score"], results["extra_data"]["status"]) == (6, "review")
    assert "PROVISIONAL" in results["output"]


def test_a_right_solution_is_right_on_other_libraries_than_the_builds(open_folder, env):
    newer = library(open_folder, 3)
    assert gradescope(open_folder, "newer", RIGHT, newer)["score"] == 6
    assert feedback_and_scores(autolab(open_folder, "newer", RIGHT, newer))[1] == {"twice": 3}


@pytest.mark.skipif(not IS_ROOT, reason="Python must belong to another user")
def test_autolab_without_landlock_marks_wrong_code_on_other_libraries(open_folder, env):
    files = RIGHT | {"homework.py": SOLUTION.replace("2 * scale", "5 * scale")}
    machine = library(open_folder, 3) | {"conditions": ["no-landlock"]}
    assert feedback_and_scores(autolab(open_folder, "shared", files, machine))[1] == {"twice": 0}


def test_the_platform_is_asked_for_the_assignments_libraries(open_folder, env):
    with zipfile.ZipFile(open_folder / "gradescope") as archive:
        assert archive.read("requirements.txt").endswith(b"\nscaling<=2\n")


def test_autolab_gets_no_score_when_its_handin_filename_is_set_wrongly(open_folder, env):
    log = on_autolab(open_folder / "autolab", open_folder / "misnamed", {"work.zip": ""}, **env)
    assert feedback_and_scores(log)[1] == {"scale": None}
    assert "must be set to handin.zip" in log
    assert "PROVISIONAL" in log
