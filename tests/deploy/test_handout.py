import json
import re
import signal
import subprocess
import sys
import zipfile
from importlib import metadata
from itertools import takewhile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import (
    AUTOGRADER,
    POINTS,
    QUICK_BUILD,
    ROOT,
    SAME_EVERYWHERE,
    SOLUTION,
    autograder,
    copy_assignment,
    evaluate_that,
    grade,
    install,
    run,
    succeed,
    write,
)

WITHOUT_FORK = "import os, sys; del os.fork; sys.modules['resource'] = None\n"
MODEL_ANSWERS = (ROOT / "reference/answers.md").read_text()


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    path = tmp_path_factory.mktemp("handout") / "handout.zip"
    listing = succeed(*QUICK_BUILD, "handout", "--out", path).stdout
    with zipfile.ZipFile(path) as archive:
        assert all(name in listing for name in archive.namelist())
        yield archive


@pytest.fixture(scope="module")
def scripts(handout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    wheel = handout.read("requirements.txt").decode().split()[0]
    scripts = install(handout.extract(wheel.removeprefix("./"), folder), folder / "venv")
    # In place of all our libraries, it borrows only those that pip would have brought.
    (borrowed,) = folder.glob("venv/lib/*/site-packages/borrowed.pth")
    borrowed.unlink()
    (engine,) = metadata.distributions(path=[str(borrowed.parent)])
    for name in with_dependencies([*engine.requires, *libraries_of(handout)]):
        library = metadata.distribution(name)
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (borrowed.parent / top).exists():
                (borrowed.parent / top).symlink_to(library.locate_file(top))
    return scripts


def libraries_of(handout):
    return handout.read("requirements.txt").decode().splitlines()[1:]


def with_dependencies(requirements):
    names = set()
    for each in map(Requirement, requirements):
        if not each.marker or each.marker.evaluate({"extra": ""}):
            names |= {canonicalize_name(each.name)}
            names |= with_dependencies(metadata.requires(each.name) or [])
    return names


@pytest.fixture
def home(handout, tmp_path):
    handout.extractall(tmp_path / "s001")
    return tmp_path / "s001"


def labels(output):
    return {id_: label for label, id_ in re.findall(r"(?m)^ +(pass|FAIL|blocked)  (\S+)", output)}


def test_students_install_none_of_the_staffs_libraries(scripts):
    for module in ("jinja2", "math_core", "python_calamine", "rich", "gradescope_utils"):
        assert "ModuleNotFoundError" in run(scripts / "python", "-c", f"import {module}").stderr


@pytest.mark.parametrize("later_by", [-1, 0, 1, 10])
def test_versions_are_capped_only_where_they_have_wheels(handout, later_by):
    python = {"python_version": f"3.{sys.version_info.minor + later_by}"}
    needs = map(Requirement, libraries_of(handout))
    needs = [each for each in needs if not each.marker or each.marker.evaluate(python)]
    assert {"numpy", "scikit-learn"} <= {each.name for each in needs}
    bounds = {frozenset(bound.operator for bound in each.specifier) for each in needs}
    assert bounds == {frozenset({-1: ["<="], 0: [">=", "<="]}.get(later_by, [">="]))}


def test_the_check_says_when_a_library_has_another_version(home):
    assert "libraries differ" not in run(AUTOGRADER, "check", "--only=pac", cwd=home).stdout
    write(home, {"checks/versions.txt": "numpy 1.20.3\n"})
    assert "`pip install numpy==1.20.3`" in run(AUTOGRADER, "check", "--only=pac", cwd=home).stdout


def test_a_library_that_only_a_grader_imports_is_asked_for(tmp_path):
    edit = "reference/graders/test_homework.py", "@grades", "import scipy.constants\n@grades"
    home = copy_assignment(tmp_path / "assignment", ROOT / "autograder/blank", [edit])
    succeed(AUTOGRADER, "build", "handout", "--out", tmp_path / "out.zip", cwd=home)
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert {Requirement(each).name for each in libraries_of(archive)} == {"numpy", "scipy"}


def test_it_holds_nothing_secret(handout, scripts):
    (engine,) = scripts.parent.glob("lib/*/site-packages/autograder")
    shipped = [handout.read(name) for name in handout.namelist()]
    shipped += [path.read_bytes() for path in engine.rglob("*") if path.is_file()]
    seed = re.search(r"seed: (\d+)", (ROOT / "grading.yaml").read_text())[1]
    for secret in (seed, "np.argmin(errors)", "convex hull", "def wins_clearly"):
        assert not any(secret.encode() in content for content in shipped)


@pytest.mark.parametrize("name", SAME_EVERYWHERE)
def test_check_gives_the_verdicts_of_grading(home, scripts, name):
    source, points = SAME_EVERYWHERE[name]
    done = run(scripts / "autograder", "check", "--only=cv", cwd=write(home, {"cv.py": source}))
    assert done.returncode == (points != POINTS)
    found = labels(done.stdout)
    assert {id_ for id_ in found if found[id_] == "FAIL"} == {
        id_ for id_ in points if not points[id_]
    }
    assert found.keys() == POINTS.keys()
    assert {"wrong": "(argmax)", "broken": "blocked by get_fold"}.get(name, "") in done.stdout


def test_written_answers_are_read_but_not_judged(home, scripts):
    answers = "## vc.plane\n3\n## vc.squares\n7\n## rcd.expectation\neta / zeta\n"
    done = run(scripts / "autograder", "check", write(home, {"answers.md": answers}), cwd="/")
    assert done.returncode == 1
    assert re.search(r"read  vc.plane +Read as: 3", done.stdout)
    assert re.search(r"read  vc.squares +Read as: 7", done.stdout)
    assert re.search(r"UNREADABLE  rcd.expectation\n.*Could not read", done.stdout)
    assert "Not checked here: 8 points" in done.stdout


@pytest.mark.parametrize("name", ["cv.py", "mine.py"])
def test_a_lone_file_is_checked_with_the_answers_beside_it(home, scripts, name):
    write(home, {name: SOLUTION, "answers.md": "## vc.plane\n3\n"})
    done = run(scripts / "autograder", "check", name, "--only=cv", "--only=vc", cwd=home)
    assert re.search(r"read  vc.plane +Read as: 3", done.stdout)
    assert re.search(r"pass  get_fold", done.stdout)


@pytest.mark.parametrize("work", [".", "cv.py"])
def test_grade_in_a_handout_points_to_check(home, scripts, work):
    done = run(scripts / "autograder", "grade", work, cwd=home)
    assert done.returncode
    assert re.search(r"is a handout.*`autograder check`", done.stderr)


def test_answers_may_be_typed_in_the_latex_template(home, scripts):
    tex = (home / "answers.tex").read_text()
    typed = re.sub(r"(?s)(\{vc\.plane\}.*?)(?=\\\w*section)", r"\g<1>$3$\n", tex, count=1)
    done = run(
        scripts / "autograder", "check", "--only=vc", cwd=write(home, {"answers.tex": typed})
    )
    assert re.search(r"read  vc.plane +Read as: 3", done.stdout)


def test_plain_pytest(home, scripts):
    write(home, {"cv.py": SAME_EVERYWHERE["wrong"][0], "answers.md": MODEL_ANSWERS})
    done = run(scripts / "python", "-m", "pytest", cwd=home.parent)
    assert "(argmax)" in done.stdout
    assert "3 failed, 3 passed, 32 skipped" in done.stdout


@pytest.mark.parametrize("prelude", ["", WITHOUT_FORK], ids=["with fork", "without fork"])
def test_watch_checks_on_each_save(home, scripts, prelude):
    write(home, {"cv.py": evaluate_that("os._exit(1)")})
    code = f"{prelude}from autograder.__main__ import main; main()"
    command = ["timeout", "90", scripts / "python", "-c", code, "check", "--only=cv", "--watch"]
    with subprocess.Popen(command, cwd=home, stdout=subprocess.PIPE, text=True) as watch:

        def next_report():
            lines = iter(watch.stdout.readline, "")
            return "".join(takewhile(lambda line: "Watching" not in line, lines))

        assert labels(next_report())["evaluate"] == "FAIL"
        write(home.parent, {"saved": SOLUTION})
        (home.parent / "saved").replace(home / "cv.py")
        assert labels(next_report()) == dict.fromkeys(POINTS, "pass")
        watch.send_signal(signal.SIGINT)


def test_the_whole_folder_can_be_handed_in(home, tmp_path):
    rcd = (ROOT / "reference/rcd.py").read_text()
    write(home, {"cv.py": SOLUTION, "answers.md": MODEL_ANSWERS, "rcd.py": rcd})
    row = grade(".", tmp_path / "out", cwd=home).rows["s001"]
    assert (row["total"], row["pending"], row["status"]) == ("110", "63", "review")


@pytest.mark.parametrize(
    ("edit", "leak"),
    [
        (
            (
                "grading.yaml",
                "title: New assignment\nseed: 0",
                "title: A 987654321\nseed: 987654321",
            ),
            "seed",
        ),
        (
            (
                "student_template/homework.py",
                "def mean",
                "def hint(values):\n    return sum(values)/len(values)\ndef mean",
            ),
            "mean of reference/homework.py",
        ),
        (
            (
                "student_template/answers.md",
                "working.",
                "working.\n> `return sum(values) /\n> len(values)`",
            ),
            "mean of reference/homework.py",
        ),
        (
            (
                "student_template/answers.md",
                "working.",
                "working. Expands the square, and\ndifferentiates each term.",
            ),
            "rubric of slope.why",
        ),
    ],
)
def test_a_leak_stops_the_build(tmp_path, edit, leak):
    assignment = copy_assignment(tmp_path / "assignment", ROOT / "autograder/blank", [edit])
    done = autograder("build", "handout", "--out", tmp_path / "out.zip", "--assignment", assignment)
    assert done.returncode == 2
    assert leak in done.stderr
    assert not (tmp_path / "out.zip").exists()


def test_a_notebooks_words_about_a_function_are_no_leak(tmp_path):
    def lab(body):
        prompt = "#### Changes\n* twice now has a second example, which uses negative numbers too."
        code = f"def twice(x):\n    {body}"
        cells = [{"cell_type": "markdown", "source": prompt}, {"cell_type": "code", "source": code}]
        return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells})

    question = "{twice: {points: 1, file: lab.ipynb}}"
    files = {
        "grading.yaml": f"format: 1\ntitle: T\nseed: 5\nsections:\n a: {{questions: {question}}}",
        "student_template/lab.ipynb": lab("raise NotImplementedError"),
        "reference/lab.ipynb": lab("return 2 * x"),
        "reference/cases/lab.py": "def twice(rng, hidden): yield (rng.normal(),)",
        "reference/graders/test_lab.py": "from autograder import *\n@grades('twice')\n"
        "def test_twice(student, case): assert_close(student.twice(*case), 2 * case[0])",
    }
    options = "--out", tmp_path / "out.zip", "--assignment", write(tmp_path / "assignment", files)
    done = autograder("build", "handout", *options)
    assert done.returncode == 0, done.stdout + done.stderr
