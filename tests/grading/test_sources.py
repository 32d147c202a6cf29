import pytest

from autograder.grading.sources import may_differ_with

GIVEN = b"""
import numpy as np
def scale(x): return shift(x) * 2
def shift(x): return x + 1
def show(x): print(x)
"""
WORK = b"""
from tools import *
def fit(x): return helper(x)
def helper(x): return scale(x) + Wl
x = show(1)
"""


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        (b"print(x)", b"print('Wl', x)", False),
        (b"import numpy", b"'The weights Wl.'\nimport numpy", False),
        (b"x + 1", b"x + 2", True),
        (b"def show", b"Wl = 3\ndef show", True),
        (b"def show", b"np.seterr('raise')\ndef show", True),
        (b"def show", b"from more import *\ndef show", True),
        (b"def show", b"deff show", True),
    ],
)
def test_a_changed_provided_module_matters_only_to_what_rests_on_the_change(old, new, matters):
    assert may_differ_with("fit", [WORK], GIVEN.replace(old, new), GIVEN) == matters
