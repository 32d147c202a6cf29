"""What a child finds loaded, before its student's first import."""

from importlib import import_module

import pytest

from autograder.sandbox.preloading import likely_imports
from autograder.sandbox.rehearsal import USES
from tests.support import ROOT, copy_assignment, grade, write_class

# The student loses the mark unless the assertion holds.
HOMEWORK = """import sys
before = {{name.replace(".", " ") for name in sys.modules}}
{}
def mean(x):
    assert {}
    return x.mean()
"""


@pytest.mark.parametrize(
    "name", [pytest.param(each, marks=[pytest.mark.torch] * (each == "torch")) for each in USES]
)
def test_each_rehearsal_runs(name):
    """The server would pass over one that fails, and only be slower."""
    assert USES[name](import_module(name)) is not None


def test_the_class_pays_once_for_what_its_code_imports(tmp_path):
    edit = "grading.yaml", "packages: [numpy", "packages: [matplotlib, scipy, numpy"
    home = copy_assignment(tmp_path / "home", ROOT / "autograder/blank", [edit])
    students = {
        "s1": ("# We may use matplotlib and scipy.", "not {'matplotlib', 'scipy'} & before"),
        "s2": ("import scipy", "'scipy' in before and 'scipy special' not in before"),
        "s3": ("from scipy import special", "'scipy special' in before"),
        "s4": ("import scipy; scipy.constants.pi", "'scipy constants' in before"),
    }
    files = {name: {"homework.py": HOMEWORK.format(*each)} for name, each in students.items()}
    options = "--assignment", home, "--only=code", "--jobs=1"
    results = grade(write_class(tmp_path / "class", files), tmp_path / "out", *options)
    assert all(float(results.rows[name]["mean"]) > 0 for name in students)


@pytest.mark.parametrize(
    "source",
    [
        "import os, torch as t",
        "import os, \\\r\n    torch",
        "try: from torch.nn import Linear\nexcept ImportError: pass",
        "t = importlib.import_module('torch')",
    ],
)
def test_any_way_of_importing_counts(source):
    assert "torch" in likely_imports({"a.py": source.encode()}, ["torch"])
