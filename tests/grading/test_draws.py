"""Code that may only use its random numbers otherwise than the reference does."""

import pytest

from autograder.grading.sources import code_behind, draws
from tests.support import grade, write, write_class

SOLUTION = """
import numpy as np
class Dropout:
    def __init__(self, n): self.mask = np.random.rand(n) >= 0.3
    def apply(self, x): return x * self.mask
class Attention:
    def __init__(self): self.Q, self.K = np.random.randn(40, 2), np.random.randn(40, 2)
    def scores(self, x): return np.outer(x @ self.Q, x @ self.K)
"""
ASSIGNMENT = {
    "grading.yaml": """
format: 1
title: T
seed: 5
sections:
  code:
    questions:
      mask: {points: 1, file: hw.py, function: Dropout.__init__}
      apply: {points: 1, file: hw.py, function: Dropout.apply}
      scores: {points: 1, file: hw.py, function: Attention.scores}
""",
    "student_template/hw.py": "class Dropout: ...",
    "reference/hw.py": SOLUTION,
    "reference/cases/hw.py": "def mask(rng, hidden): yield (rng.normal(size=40),)\n"
    "apply = scores = mask",
    "reference/graders/test_hw.py": """
from autograder import assert_close, grades

@grades("mask")
def test_mask(student, reference, case):
    assert_close(student.Dropout(40).mask, reference.Dropout(40).mask)

@grades("apply")
def test_apply(student, reference, case):
    assert_close(student.Dropout(40).apply(*case), reference.Dropout(40).apply(*case))

@grades("scores")
def test_scores(student, reference, case):
    assert_close(student.Attention().scores(*case), reference.Attention().scores(*case))
""",
}


def test_a_constructor_that_uses_its_draws_otherwise_goes_to_staff(tmp_path):
    edits = {"turned": (">= 0.3", "< 0.7"), "adds": ("x * self", "x + self")}
    edits |= {
        "keys_first": ("self.Q, self.K =", "self.K, self.Q ="),
        "doubles": ("np.outer", "2 * np.outer"),
    }
    work = {name: {"hw.py": SOLUTION.replace(*edit)} for name, edit in edits.items()}
    options = "--assignment", write(tmp_path / "assignment", ASSIGNMENT)
    rows = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options).rows
    marks = {name: (row["mask"], row["apply"], row["scores"]) for name, row in rows.items()}
    assert marks == {
        "turned": ("", "", "1"),
        "adds": ("1", "0", "1"),
        "keys_first": ("1", "1", ""),
        "doubles": ("1", "1", "0"),
    }


@pytest.mark.parametrize(
    ("source", "does"),
    [
        ("X = np.random.randn(3)\ndef f(X): return X", False),
        ("X = np.random.randn(3)\ndef f(y): return X", True),
        ("X = np.random.randn(3)\ndef f(X=X): return X", True),
        ("from numpy.random import permutation as mix\ndef f(n): return mix(n)", True),
        ("def f(X): return train_test_split(X)", True),
        ("def f(w): return nn.init.xavier_uniform_(w)", True),
    ],
)
def test_whether_a_function_draws(source, does):
    assert draws(code_behind(["f"], [source.encode()])) is does
