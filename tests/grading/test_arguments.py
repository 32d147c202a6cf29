"""Graders of code that changes its arguments, or must not."""

from textwrap import dedent, indent

import pytest

from tests.support import autograder, grade, write, write_class

SOLUTION = """
def step(w, gradient, counter):
    w -= 0.1 * gradient
    counter.steps += 1
    return float(w @ w) * counter.steps

def centred(X):
    return X - X.mean()
"""
CASES = """
from types import SimpleNamespace
def step(rng, hidden): yield rng.normal(size=3), rng.normal(size=3), SimpleNamespace(steps=0)
def centred(rng, hidden): yield (rng.normal(size=4),)
"""
STEP = """
    def steps(side):
        args = case
        for _ in range(2):
            side.step(*args)
            args = side.last_call.args
        return args[0], args[2].steps
    assert_close(steps(student), steps(reference))
"""
CENTRED = """
    assert_close(student.centred(X=case[0]), reference.centred(*case))
    assert_close(student.last_call.kwargs["X"], case[0], "X, which must not change,")
"""


def assignment(folder, step=STEP, centred=CENTRED):
    graders = "".join(
        f"@grades('{name}')\ndef test_{name}(student, reference, case):{indent(dedent(body), '  ')}"
        for name, body in {"step": step, "centred": centred}.items()
    )
    questions = "{step: {points: 1, file: hw.py}, centred: {points: 1, file: hw.py}}"
    files = {
        "grading.yaml": f"format: 1\ntitle: T\nseed: 5\nsections:\n a: {{questions: {questions}}}",
        "student_template/hw.py": "def step(w, gradient, counter): ...\ndef centred(X): ...",
        "reference/hw.py": SOLUTION,
        "reference/cases/hw.py": CASES,
        "reference/graders/test_hw.py": f"import copy\nfrom autograder import *\n{graders}",
    }
    return write(folder / "assignment", files)


def test_a_grader_sees_the_arguments_as_the_call_left_them(tmp_path):
    edits = {
        "right": ("", "", "1", "1"),
        "rebinds": ("w -= 0.1 * gradient", "w = w - 0.1 * gradient", "0", "1"),
        "counts_nothing": ("counter.steps += 1", "pass", "0", "1"),
        "changes_X": ("return X - X.mean()", "X -= X.mean(); return X", "1", "0"),
    }
    work = {name: {"hw.py": SOLUTION.replace(old, new)} for name, (old, new, *_) in edits.items()}
    options = "--assignment", assignment(tmp_path)
    rows = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options).rows
    marks = {name: (row["step"], row["centred"]) for name, row in rows.items()}
    assert marks == {name: edit[2:] for name, edit in edits.items()}
    done = autograder("build", "handout", *options, "--out", tmp_path / "handout.zip")
    assert done.returncode == 0, done.stdout + done.stderr


FAULTY = {
    "step": """
        mine, right = copy.deepcopy(case), copy.deepcopy(case)
        assert_close((student.step(*mine), mine[0]), (reference.step(*right), right[0]))
    """,
    "centred": """
        X = case[0].copy()
        assert_close(student.centred(X), reference.centred(*case))
        assert (X == case[0]).all(), "It must not change X."
    """,
}
SOUND = {
    "step": "\nassert_close(student.step(*case), reference.step(*case))\n",
    "centred": """
        (X,), results = case, []
        assert X.ndim == 1
        results.append(student.centred(X))
        assert_close(results[0], X - X.mean())
    """,
}


@pytest.mark.parametrize("name", FAULTY)
def test_verify_refuses_a_grader_that_looks_for_a_change_in_its_own_objects(tmp_path, name):
    done = autograder("verify", "--assignment", assignment(tmp_path, **{name: FAULTY[name]}))
    [fault] = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert done.returncode == 1 and f"test_{name} " in fault and "`last_call.args`" in fault


def test_verify_allows_a_change_that_no_grader_looks_for(tmp_path):
    done = autograder("verify", "--assignment", assignment(tmp_path, **SOUND))
    assert done.returncode == 0, done.stdout
