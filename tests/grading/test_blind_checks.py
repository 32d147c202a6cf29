"""Graders that look for what a copy cannot show, such as a change to an argument."""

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

class Walker:
    def __init__(self, w): self.w = w
    def step(self): self.w += 1

def layers():
    from sklearn.preprocessing import StandardScaler
    return [StandardScaler()]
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
        f"@grades('{name}')\ndef test_{name}(student, reference, case):\n"
        f"{indent(dedent(body), '  ')}\n"
        for name, body in {"step": step, "centred": centred}.items()
    )
    questions = "{step: {points: 1, file: hw.py}, centred: {points: 1, file: hw.py}}"
    files = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\npackages: [numpy, sklearn]\n"
        f"sections:\n a: {{questions: {questions}}}",
        "student_template/hw.py": "def step(w, gradient, counter): ...\ndef centred(X): ...",
        "reference/hw.py": SOLUTION,
        "reference/cases/hw.py": CASES,
        "reference/graders/test_hw.py": f"import numpy as np\nfrom autograder import *\n{graders}",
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


CHECKED = "X = case[0].copy()\nassert_close(out := student.centred(X), reference.centred(*case))\n"
COUNTS = "counts on a call to change its arguments"
BLIND = {
    "compares its copies": (
        """
mine, right = case[0].copy(), case[0].copy()
for side, w in (student, mine), (reference, right):
    side.Walker(w).step()
assert_close((student.centred(*case), mine), (reference.centred(*case), right))
""",
        COUNTS,
    ),
    "asserts": (f"{CHECKED}assert (X == case[0]).all()", "checks X after a call"),
    "fails": (f"{CHECKED}if (X != case[0]).any(): raise AssertionError", "checks X after a call"),
    "flags": (f"{CHECKED}same = (X == case[0]).all()\nassert same", "checks same after a call"),
    "loops": (f"for _ in 1, 2:\n{indent(CHECKED, '  ')}  assert X.mean()", "checks X after a call"),
    "memory": (f"{CHECKED}assert not np.shares_memory(out, X)", "`shares_memory`"),
    "text": (f"{CHECKED}assert str(student.layers()) == str(reference.layers())", "the text"),
}
SOUND = {
    "ignores a change": {"step": "assert_close(student.step(*case), reference.step(*case))"},
    "the manual's": {
        "step": """
student.step(*case), reference.step(*case)
assert_close(student.last_call.args[:2], reference.last_call.args[:2])
"""
    },
    "checks its own values": {
        "centred": """
(X,), results = case, []
assert X.ndim == 1
results.append(student.centred(np.array(X)))
expected = reference.centred(X)
assert np.isfinite(expected).all()
assert_close(results[0], expected)
"""
    },
}


@pytest.mark.parametrize("name", BLIND)
def test_verify_refuses_a_check_that_cannot_fail(tmp_path, name):
    body, phrase = BLIND[name]
    done = autograder("verify", "--assignment", assignment(tmp_path, centred=body))
    [fault] = [line for line in done.stdout.splitlines() if line.startswith("FAIL")]
    assert done.returncode == 1 and "test_centred " in fault and phrase in fault


@pytest.mark.parametrize("name", SOUND)
def test_verify_allows_a_sound_grader(tmp_path, name):
    done = autograder("verify", "--assignment", assignment(tmp_path, **SOUND[name]))
    assert done.returncode == 0, done.stdout


def test_a_grader_sees_the_class_of_an_object_but_never_takes_one_for_data(tmp_path):
    step = """
from sklearn.base import TransformerMixin
from sklearn.preprocessing import Normalizer
[layer] = student.layers()
assert isinstance(layer, TransformerMixin) and not isinstance(layer, (Normalizer, dict))
assert not isinstance(student.Walker(1), float | np.ndarray)
"""
    named = "assert type(student.layers()[0]).__name__ == type(reference.layers()[0]).__name__"
    posing = SOLUTION.replace("class Walker:", "class Walker:\n    __class__ = float")
    work = {
        "right": SOLUTION,
        "other": SOLUTION.replace("StandardScaler", "Normalizer"),
        "posing": posing,
    }
    folder = write_class(tmp_path / "class", {name: {"hw.py": work[name]} for name in work})
    rows = grade(folder, tmp_path / "out", "--assignment", assignment(tmp_path, step, named)).rows
    marks = {name: row["step"] + row["centred"] for name, row in rows.items()}
    assert marks == {"right": "11", "other": "00", "posing": "11"}
