import pytest

from autograder.grading.sources import may_differ_with, rests_on_chance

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


SEEDED = "import numpy as np\nnp.random.seed(0)\nX = np.random.randn(9)\n"
SPLIT = "X, held = train_test_split(table, random_state=0)\n"


@pytest.mark.parametrize(
    ("template", "own", "is_random"),
    [
        ("", "value = table.sample(9).mean()", True),
        ("", "def draw(): return rng.normal()\nvalue = draw()", True),
        ("", "model = KMeans(3)\nmodel.fit(X)\nvalue = model.inertia_", True),
        ("", f"{SPLIT}value = held.mean()", True),
        ("", "table.sample(3)\nother = 1\nvalue = other + 1", False),
        ("", "passed = table.sample(9)\nvalue = passed.mean()", False),
        (SEEDED, "value = np.mean(X)", False),
        (SEEDED, "noise = np.random.rand()\nvalue = np.mean(X)", True),
        (SPLIT, "noise = np.random.rand()\nvalue = held.mean()", False),
    ],
)
def test_a_variable_is_random_by_its_students_own_draws(template, own, is_random):
    source = (template + own).encode()
    assert rests_on_chance("value", source, template.encode(), ["passed"]) == is_random
