"""A question on code that has no work waits while something unused may be meant for it."""

import json

import pytest

from autograder.assignment.folder import Assignment
from autograder.intake.unused import doubt_about_work
from autograder.model import Outcome, Submission
from tests.course.small_course import write
from tests.intake.test_answer_sources import BUNDLED, notebook
from tests.maths.marking import ROOT

WEATHER = Assignment.load(ROOT / "examples/weather")
BLANK = [
    (each["cell_type"], "".join(each["source"]))
    for each in json.loads((WEATHER.template / "lab.ipynb").read_text())["cells"]
]
MEANS, ANOMALIES, PLOT, END = 5, 7, 9, len(BLANK)
MAIN = "if __name__ == '__main__':\n    "
STUB = BLANK[ANOMALIES][1]


def doubt(id_, place, cell, failure=None, **modules):
    cells = [
        *BLANK[:place],
        cell if isinstance(cell, tuple) else ("code", cell),
        *BLANK[place + 1 :],
    ]
    files = {f"{name}.py": code.encode() for name, code in modules.items()}
    submission = Submission({"lab.ipynb": notebook(*cells).encode(), **files})
    return doubt_about_work(submission, WEATHER, id_, id_ == "means", failure)


@pytest.mark.parametrize(
    ("place", "cell", "found"),
    [
        (END, "def centred(t):\n    return plot_station(t) - 1", "centred"),
        (END, "class Mine:\n    def run(self, t):\n        self.t = t", "Mine"),
        (END, "def centred(t):\n    return t\nprint(", "centred"),
        (ANOMALIES, STUB.replace(":", ":\n    # return table - table.mean()"), "text in its place"),
        (END, "%%writefile a.py\ndef anomalies(table):\n    return table", "not run"),
        (END, "gap = clean.celsius - clean.celsius.mean()", "`gap = "),
        (END, "n = len(readings)\nfig, ax = plt.subplots()", ""),
        (ANOMALIES, f"{STUB}  # did not get to this", ""),
        (END, "def test_it():\n    assert anomalies(readings).size", ""),
        (PLOT, "def f(t, k):\n    return t / k\ndef plot_station(t, s):\n    f(t, 2).plot()", ""),
        (PLOT, "def f(t):\n    return t - 1\ndef plot_station(t, s):\n    f(t).plot()", "has f"),
    ],
)
def test_a_blank_function(place, cell, found):
    said = doubt("anomalies", place, cell)
    assert found in said if found else not said


@pytest.mark.parametrize(
    ("added", "found"),
    [
        ("def getFolds(X): ...\ndef evaluate(X): return getFolds(X)", "getFolds"),
        ("def split(X): return X", "split"),
        (f"def split(X): return X\n{MAIN}print(split(X), evaluate(X))", "split"),
        (f"{MAIN}def split(X): return X", "split"),
        ("split = lambda X: X", "split"),
        ("held = X[folds == k]", "`held = "),
        (f"{MAIN}print(evaluate(X[folds != k], X[folds == k]))", "`print("),
        ("def main():\n    print(X[folds == k])", "`print("),
        ("# held = X[folds == k]", "`held = "),
        ("def evaluate_alpha_by_cv(X):\n    # get_fold is done here\n    return X", "a remark on"),
        ("def evaluate(X):\n    return X\n    held = X[a == k]", "`held = "),
        ("def evaluate(X):\n    rows = lambda X, y, a, k: X\n    return rows(*X)", "rows"),
        ("def test_rows(X): return X", "test_rows"),
        ("def test_it():\n    held = X[folds == k]\n    assert len(held)", "`held = "),
        ("folds = KFold(5)", "`folds = "),
        ("print(evaluate(X).argmin())", "`print("),
        ("def evaluate(X):\n    def rows(X, y, a, k): return X\n    return rows(*X)", "rows"),
        # The function that was asked for does not exist, and this code earns its own marks.
        ("def evaluate(X):\n    return X[a == k]", ""),
        ("def evaluate(X):\n    return X\n    # held = X[a == k]", ""),
        ("errors = evaluate(X)\nprint(errors, len(X), X[:, 0])", ""),
        ("def split(X): ...\ndef evaluate(X): return split(X)", ""),
        ("def test_it(): assert evaluate(1)\nSEED = 3\nnp.random.seed(SEED)", ""),
        ("A = np.eye(2)\nprint(evaluate(A))", ""),
        ("rng = np.random.default_rng(0)", ""),
    ],
)
def test_a_blank_function_of_a_module(added, found):
    submission = Submission({"cv.py": (BUNDLED.template / "cv.py").read_bytes() + added.encode()})
    said = doubt_about_work(submission, BUNDLED, "get_fold", False)
    assert f"has {found}" in said if found else not said


@pytest.mark.parametrize(
    ("added", "found"),
    [
        ("    def __init__(self, X): self.mean = X.mean()", "`self.mean = X.mean()`"),
        ("    def __init__(self, X, n, k): self.mean = X.mean()", "`self.mean = X.mean()`"),
        ("    def __call__(self, *X): self.mean = X.mean()", "`self.mean = X.mean()`"),
        ("Scaler.run = lambda s: s.X.mean()", "`Scaler.run = lambda s: s.X.mean()`"),
        (
            "    def __init__(self, X): self.X = X; self.m = self.X.mean()",
            "`self.m = self.X.mean()`",
        ),
        ("    def __init__(self, rate): self.rate = rate", ""),
        ("def fit(self, X): self.mean = X.mean()", "fit"),
        ("    def __init__(self): self.mean = None", ""),
    ],
)
def test_a_blank_method(tmp_path, added, found):
    stub = "class Scaler:\n    def fit(self, X): ...\n"
    section = {"questions": {"fit": {"points": 1, "file": "a.py", "function": "Scaler.fit"}}}
    tree = {
        "grading.yaml": json.dumps(
            {"format": 1, "title": "A", "seed": 1, "sections": {"a": section}}
        ),
        "student_template": {"a.py": stub},
        "reference": {"graders": {"test_a.py": ""}},
    }
    assignment = Assignment.load(write(tmp_path, tree))
    said = doubt_about_work(
        Submission({"a.py": f"{stub}{added}".encode()}), assignment, "fit", False
    )
    assert f"has {found}," in said if found else not said


def test_a_script_that_imports_the_code_is_searched_too():
    said = doubt("anomalies", END, "", mine="import lab\nt - t.mean()")
    assert "mine.py has `" in said


def test_a_blank_plot_waits_for_any_other():
    assert "`plt.plot(" in doubt("plot_station", END, "plt.plot(readings.rain)")


def test_a_helper_module_is_searched_too():
    said = doubt("anomalies", END, "from mine import *", mine="def centred(t):\n    return t")
    assert "mine.py has centred" in said


@pytest.mark.parametrize(
    ("place", "cell", "is_in_doubt"),
    [
        (END, "clean.groupby('station').rain.mean()", True),
        (END, "mine = [3, 4, 5]", True),
        (END, ("markdown", "They come to 3, 4 and 5."), True),
        (END, ("raw", "means = clean.mean()"), True),
        (MEANS, "means = ...  # 3", True),
        (MEANS, "means = ...\nclean.describe()", True),
        (MEANS, "clean\nmeans = ...", False),
        (MEANS, "readings.means = readings.mean()", True),
        (END, "readings.head()\nprint(clean.shape)\nplt.plot(readings.rain)", False),
        (END, "clean.groupby('station').mean().plot()", True),
        (END, "print(3.5)", True),
        (END, "assert clean.rain.mean() == 3.5", True),
        (END, ("markdown", "Each comes to three."), True),
        (3, "clean = readings.dropna()  # on average 3.5", True),
        (3, "clean = readings[readings.rain > 100]  # above 100", False),
        (3, "known = readings.celsius.notna()\nclean = readings[known]", False),
    ],
)
def test_a_blank_variable(place, cell, is_in_doubt):
    assert bool(doubt("means", place, cell)) == is_in_doubt


@pytest.mark.parametrize(
    ("cell", "found"),
    [
        (f"{STUB}\n    return table - 1", "stands above"),
        (f"def anomalies(t):\n    return t\n{STUB}", "defined again"),
        (f"<<<<<<< HEAD\ndef anomalies(t):\n    return t\n=======\n{STUB}", "defined twice"),
        ("def anomalies(t):\n    def centred(t):\n        return t", "inside anomalies"),
        ("def anomalies(t):\n    return t\n    raise NotImplementedError", ""),
        ("def anomalies(t):\n    return t\ndef spare(t):\n    return t", ""),
    ],
)
def test_a_failure_of_what_may_be_only_the_stub(cell, found):
    said = doubt("anomalies", ANOMALIES, cell, Outcome("graded", feedback="Wrong."))
    assert found in said if found else not said
