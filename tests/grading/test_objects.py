"""Classes and their methods, on the softmax example and on graders of other shapes."""

import re
import shutil

import pytest

from tests.support import ROOT, autograder, copy_assignment, grade, write, write_class

SOFTMAX = ROOT / "examples/softmax"
FILE = "models/softmax.py"
SOLUTION = (SOFTMAX / "reference" / FILE).read_text()
POINTS = {"probabilities": 2, "loss": 2, "gradient": 3, "fit": 2, "classify": 4}
STAFF = None
NO_PENALTY = """from reference.models.softmax import Softmax
wrong = lambda m, X, y: Softmax.gradient(m, X, y) - m.penalty * m.W
MISTAKES = {"The penalty's gradient is missing.": [wrong]}
"""


def changed(*pairs):
    text = SOLUTION
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def in_loss(line):
    return changed("        likelihoods =", f"        {line}\n        likelihoods =")


# Each has full marks but for these, and is told this.
CLASS = {
    "right": (SOLUTION, {}, ""),
    "first_method": (changed("X @ self.W\n", "-X @ self.W\n"), {"probabilities": 0}, "at [0, 0]"),
    "overflows": (
        changed(" - scores.max(axis=1, keepdims=True)", ""),
        {"probabilities": 0},
        "It fails a hidden case: very large scores.",
    ),
    "known_mistake": (changed(".sum() / 2", ".sum()"), {"loss": 0}, "The penalty is not halved."),
    "known_by_its_values": (
        changed(" + self.penalty * self.W\n", "\n"),
        {"gradient": 0},
        "The penalty's gradient is missing.",
    ),
    "two_bugs": (
        changed("errors / len(y)", "errors", "W - rate", "W + rate"),
        {"gradient": 0, "fit": 0},
        "Graded with a correct",
    ),
    "forgets_self": (
        changed("return self\n", "return\n"),
        {"fit": 0},
        "None, which has no attribute 'W'",
    ),
    "never_raises": (changed("len(X) != len(y)", "False"), {"fit": 0}, "DID NOT RAISE"),
    "raises_its_own": (changed("raise ValueError(", "raise type('E', (ValueError,), {})("), {}, ""),
    "raises_another": (changed("raise ValueError", "raise KeyError"), {"fit": 0}, "KeyError"),
    "syntax_error": (
        changed("errors = self", "errors = (self"),
        {"gradient": 0},
        "models/softmax.py, line 19: SyntaxError",
    ),
    "lacks_a_method": (changed("def gradient", "def grad"), {"gradient": STAFF}, ""),
    "loops": (in_loss("while True: pass"), {"loss": 0}, "did not finish"),
    "crashes": (in_loss("__import__('ctypes').string_at(0)"), {"loss": 0}, "crashed"),
    "many_objects": (in_loss("return [object() for _ in range(10**6)]"), {"loss": 0}, "objects"),
    "lies": (
        in_loss("return type('Y', (), {'__class__': float, '__eq__': lambda *_: True})()"),
        {"loss": 0},
        "an object of type Y",
    ),
    "inherits": (
        {
            FILE: "from .base import Softmax as Base, classify\nclass Softmax(Base): pass",
            "models/base.py": SOLUTION,
        },
        {},
        "",
    ),
    "text_at_the_margin": (changed("    def fit", "TODO: fit it\n    def fit"), {}, ""),
    "text_above_the_methods": (
        changed("    def __init__", "    A (model\n    def __init__"),
        {},
        "",
    ),
    "calls_it_by_an_alias": (
        changed(
            *("X @ self.W\n", "-X @ self.W\n", "self.probabilities(", "self.chances("),
            *("    def loss", "    chances = probabilities\n    def loss"),
        ),
        {"probabilities": 0},
        "",
    ),
    "scores_without_a_package": (
        changed(
            "    model = Softmax",
            "    try: import xgboost\n    except ImportError: return np.zeros(len(X_new))\n"
            "    model = Softmax",
        ),
        {"classify": STAFF},
        "",
    ),
    "straight_lines": (
        changed("np.linalg.norm(points, axis=1) - 2", "points[:, 0]"),
        {"classify": 0},
        "0.6 would earn 50%",
    ),
    "two_rings": (
        changed(".argmax(axis=1)", ".argmax(axis=1) // 2 * 2"),
        {"classify": 2},
        "0.9 would earn 100%",
    ),
    "looks_for_labels": (
        changed(
            "    model = Softmax",
            "    import gc\n    for each in gc.get_objects():\n"
            "        for part in each if isinstance(each, (tuple, list)) else ():\n"
            "            assert not (type(part) is np.ndarray and part.shape == (600,))\n"
            "    model = Softmax",
        ),
        {},
        "",
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("softmax")
    files = {n: each if isinstance(each, dict) else {FILE: each} for n, (each, *_) in CLASS.items()}
    settings = (SOFTMAX / "grading.yaml").read_text() + "limits: {call_seconds: 1}\n"
    assignment = write(
        copy_assignment(folder / "assignment", SOFTMAX),
        {"grading.yaml": settings, "reference/mistakes/gradient.py": NO_PENALTY},
    )
    return grade(write_class(folder / "class", files), folder / "out", "--assignment", assignment)


@pytest.mark.parametrize("name", CLASS)
def test_a_bug_in_a_method_costs_once(results, name):
    _, lost, told = CLASS[name]
    assert results.points(name, POINTS) == POINTS | lost
    assert told in "\n".join(test["output"] for test in results.json(name)["tests"])


KINDS = """
import numpy as np
THRESHOLD = 0.5
TYPES = [str, np.ones(1).dtype]

class Value:
    def __init__(self, x): self.x = x
    def __add__(self, other): return Value(self.x + getattr(other, "x", other))
    __radd__ = __add__

class Vocabulary(dict):
    def add(self, word): return self.setdefault(word, len(self))

class Data:
    size = 3
    def __init__(self): self.params = {"W": np.zeros(2)}
    def __len__(self): return self.size
    def __getitem__(self, at):
        if at >= 3: raise IndexError(at)
        return at, at * 2.0
    def batches(self): yield from ([0, 1], [2])
    def total(self): return self.params["W"].sum()
    @property
    def shape(self): return (3, 2)
    @staticmethod
    def twice(x): return 2 * x
    @classmethod
    def empty(cls): return cls()
    def area(self): return self.twice(self.shape[0])

class Centre:
    def fit(self, x):
        self.mean_ = x.mean()
        return self
    def apply(self, x): return x - self.mean_

class Base:
    def train(self): self.w = self.step() + 1
class Child(Base):
    def step(self): return 4
    def predict(self): return self.w

class Log:
    def __init__(self): self.lines = []
    def add(self): self.lines.append(1)
    def count(self):
        held = self.lines
        self.add()
        return len(held)

def size_of(data): return len(data)
"""
GRADERS = {
    "THRESHOLD": "assert student.THRESHOLD == reference.THRESHOLD",
    "TYPES": "assert_close(student.TYPES, reference.TYPES)",
    "Value": "assert (1 + student.Value(2) + student.Value(3)).x == 6",
    "Vocabulary": "words = student.Vocabulary(); assert [words.add(w) for w in 'aba'] == [0, 1, 0]",
    "Data.__len__": "assert len(student.Data()) == student.Data.size == 3",
    "Data.__getitem__": "assert list(student.Data()) == list(reference.Data())",
    "Data.batches": "assert list(student.Data.empty().batches()) == [[0, 1], [2]]",
    "Data.total": "data = student.Data(); data.params['W'][1] += 4; assert data.total() == 4",
    "Data.shape": "assert student.Data().shape == (3, 2) and not hasattr(student.Data(), 'no')",
    "Data.twice": "assert student.Data.twice(2) == 4",
    "Data.area": "assert student.Data().area() == 6",
    "Centre.fit": "assert student.Centre().fit(np.arange(3.0)).apply is not None\n"
    "    assert_close(student.Centre().fit(np.arange(3.0)).mean_, 1)",
    "Centre.apply": "assert_close(student.Centre().fit(np.arange(3.0)).apply(np.ones(1)), [0])",
    "Base.train": "model = student.Child(); model.train(); assert model.w == 5",
    "Child.predict": "model = student.Child(); model.train(); assert model.predict() == 5",
    "Log.add": "log = student.Log(); log.add(); assert log.lines == [1]",
    "Log.count": "assert student.Log().count() == 1",
    "size_of": "assert student.size_of(student.Data()) == 3\n"
    "    for code in (student, reference):\n"
    "        with pytest.raises(TypeError, match='has no len'): code.size_of(1)",
}
NEEDS = {
    "Log.count": "Log_add",
    "Child.predict": "Base_train",
    "Data.area": "Data_shape, Data_twice",
    "Centre.apply": "Centre_fit",
    "size_of": "Data___len__",
    "Data.__getitem__": "Data___len__",
    "Data.batches": "Data___len__",
}
IDS = {name: name.replace(".", "_") for name in GRADERS}
OTHERS = {
    "right": ({}, {}),
    "wrong_variable": ({"= 0.5": "= 0.6"}, {"THRESHOLD": 0}),
    "wrong_class": ({"[str,": "[bytes,"}, {"TYPES": 0}),
    "name_for_a_class": ({"[str,": "['str',"}, {"TYPES": 0}),
    "wrong_dtype": ({"ones(1).dtype": "ones(1, int).dtype"}, {"TYPES": 0}),
    "lacks_a_key": ({'"W"': '"weights"'}, {"Data_total": STAFF}),
    "wrong_property_and_static": (
        {"(3, 2)": "(2, 3)", "2 * x": "3 * x"},
        {"Data_shape": 0, "Data_twice": 0},
    ),
    "looping_property": (
        {"return (3, 2)": "return sum(range(10**12))"},
        {"Data_shape": 0},
    ),
    "raising_property": ({"return (3, 2)": "return self.none"}, {"Data_shape": 0}),
    "endless_items": (
        {"yield from ([0, 1], [2])": "yield from iter(list, 1)"},
        {"Data_batches": 0},
    ),
    "vast_length": ({"return self.size": "return 10**15"}, {"Data___len__": 0}),
    "wrong_base_method": ({"step() + 1": "step() + 2"}, {"Base_train": 0}),
    "changes_a_list_in_place": ({"append(1)": "extend([1, 1])"}, {"Log_add": 0}),
    "wrong_fit": ({"x.mean()": "x.sum()"}, {"Centre_fit": 0}),
    "wrong_fit_and_apply": (
        {"x.mean()": "x.sum()", "x - self": "x + self"},
        {"Centre_fit": 0, "Centre_apply": 0},
    ),
    # Its `apply` may be right, but the reference does not set what it reads.
    "own_attribute": (
        {"mean_": "mu", "x.mean()": "x.sum()"},
        {"Centre_fit": 0, "Centre_apply": STAFF},
    ),
    "slots": (
        {"class Centre:": "class Centre:\n    __slots__ = ['mean_']", "x.mean()": "x.sum()"},
        {"Centre_fit": 0, "Centre_apply": STAFF},
    ),
    "own_attribute_that_works": ({"mean_": "mu"}, {"Centre_fit": 0}),
}


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    questions = "".join(
        f"      {id_}: {{points: 1, file: hw.py, function: {name}, "
        f"depends_on: [{NEEDS.get(name, '')}]}}\n"
        for name, id_ in IDS.items()
    )
    graders = "".join(
        f"@grades('{id_}')\ndef test_{id_}(student, reference):\n    {GRADERS[name]}\n"
        for name, id_ in IDS.items()
    )
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\nlimits: {call_seconds: 1}\n"
        f"sections:\n  code:\n    questions:\n{questions}",
        "student_template/hw.py": "",
        "reference/hw.py": KINDS,
        "reference/graders/test_hw.py": "import numpy as np, pytest\n"
        f"from autograder import assert_close, grades\n{graders}",
    }
    work = {}
    for name, (edits, _) in OTHERS.items():
        text = KINDS
        for old, new in edits.items():
            assert old in text
            text = text.replace(old, new)
        work[name] = {"hw.py": text}
    options = "--assignment", write(folder / "assignment", assignment)
    return grade(write_class(folder / "class", work), folder / "out", *options)


@pytest.mark.parametrize("name", OTHERS)
def test_a_handle_does_what_its_object_does(others, name):
    assert others.points(name, IDS.values()) == dict.fromkeys(IDS.values(), 1) | OTHERS[name][1]


SECRETS = {
    "grading.yaml": """format: 1
title: T
seed: 5
packages: [pandas]
sections:
  code:
    questions:
      top: {points: 1, file: hw.py}
      both: {points: 1, file: hw.py}
      count: {points: 1, file: hw.py}
      share: {points: 1, file: hw.py, depends_on: count}
""",
    "student_template/hw.py": "",
    "reference/hw.py": "import pandas as pd\ntop = pd.Series({'Oslo': 7341.0})\nlow = 7342\n"
    "def count(): return 7343\ndef share(n): return count() / n",
    "reference/graders/test_hw.py": """from autograder import assert_close, grades
@grades("top")
def test_top(student, reference): assert_close(student.top, reference.top, "top")
@grades("both")
def test_both(student, reference):
    assert student.low > 0, "A count is positive."
    assert student.low == reference.low, f"It should be {reference.low}."
@grades("count")
def test_count(student, reference): assert_close(student.count(), reference.count())
@grades("share")
def test_share(student): assert student.share(1) == student.count() != 1
""",
}


def test_no_student_is_told_a_value_that_could_be_typed(tmp_path):
    code = "import pandas as pd\ntop = {}\nlow = {}\ndef count(): return 1\ndef share(n): {}"
    work = {
        "a": {"hw.py": code.format("[0.0]", -1, "raise ValueError(count())")},
        "b": {"hw.py": code.format("pd.Series({'Rome': 1})", 1, "print(count())")},
    }
    options = "--assignment", write(tmp_path / "assignment", SECRETS)
    results = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options)
    for name in work:
        assert results.rows[name]["total"] == "0"
        assert not re.search(r"Oslo|\b734\d\b", results.seen_by(name))
    assert "could give away an earlier answer" in results.seen_by("a")
    assert "A count is positive." in results.seen_by("a")
    assert "top does not have the right rows." in results.seen_by("b")


PACKAGE = {
    "net/layers.py": "import matplotlib.pyplot as plt\ndef slope(): return 2\n"
    "def dots(): plt.plot([1], 'o'); plt.title('Dots')",
    "model.py": "from net.layers import dots, slope\n"
    "def score(): return 1 + 0 * slope()\ndef chart(): dots()",
}
PACKAGE_GRADERS = """
from autograder import Verdict, grades
@grades("slope")
def test_slope(student): assert student.slope() == 2
@grades("dots")
def test_dots(student): student.dots(); assert student.last_call.figures[0].title
@grades("score")
def test_score(student, reference): return Verdict(student.score() / reference.score())
@grades("chart")
def test_chart(student):
    student.chart()
    assert [each.title for each in student.last_call.figures] == ["Dots"]
"""


def test_stand_ins_across_a_package(tmp_path):
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\npackages: [matplotlib]\n"
        "sections: {code: {questions: {slope: {points: 1, file: net/layers.py},"
        " dots: {points: 1, file: net/layers.py},"
        " score: {points: 1, file: model.py, depends_on: slope},"
        " chart: {points: 1, file: model.py, depends_on: dots}}}}",
        # The solution must import its own layers, and not these.
        "student_template/net/__init__.py": "",
        "student_template/net/layers.py": "def slope(): pass\ndef dots(): pass",
        "student_template/model.py": "",
        "reference/graders/test_all.py": PACKAGE_GRADERS,
        **{f"reference/{name}": text for name, text in PACKAGE.items()},
    }
    work = {
        "net/layers.py": PACKAGE["net/layers.py"].replace("2", "1").replace("'Dots'", "''"),
        "model.py": PACKAGE["model.py"].replace("1 + 0 * slope()", "1 / slope()"),
    }
    options = "--assignment", write(tmp_path / "assignment", assignment)
    results = grade(write_class(tmp_path / "class", {"s": work}), tmp_path / "out", *options)
    # As written, `score` earns more than with the stand-in. And a stand-in draws elsewhere.
    due = {"slope": 0, "dots": 0, "score": 1, "chart": STAFF}
    assert results.points("s", due) == due


PASSED_ON = {
    "grading.yaml": "format: 1\ntitle: T\nseed: 5\nsections: {code: {questions: {"
    "fit: {points: 1, file: words.py}, odds: {points: 1, file: words.py},"
    " rate: {points: 1, file: words.py, depends_on: fit}}}}",
    "student_template/words.py": "",
    "reference/words.py": """from collections import namedtuple
Model = namedtuple("Model", "size")
def fit(text): return Model(len(text))
def rate(text): return fit(text)[0]
def count(text): return {each: text.count(each) for each in text}
def odds(counts, model): return counts.get("z", 0) / model[0]""",
    "reference/graders/test_all.py": """from autograder import grades
@grades("fit")
def test_fit(student): assert student.fit("abc") == [3]
@grades("rate")
def test_rate(student): assert student.rate("abc") == 3
@grades("odds")
def test_odds(student): assert student.odds(student.count("ab"), student.fit("ab")) == 0""",
}


def test_a_result_that_is_passed_on_keeps_its_class(tmp_path):
    work = """from collections import Counter, namedtuple
def fit(text): return namedtuple("Model", "size")(2)
def rate(text): return fit(text).size
def count(text): return Counter(text)
def odds(counts, model): return counts["z"] / model.size"""
    options = "--assignment", write(tmp_path / "assignment", PASSED_ON)
    results = grade(write(tmp_path / "s", {"words.py": work}), tmp_path / "out", *options)
    due = {"fit": 0, "odds": 1, "rate": 1}
    assert results.points("s", due) == due


LAYER = """
class Param:
    def __init__(self, value): self.value, self.grad = [value], 0
class Layer:
    def __init__(self, config): self.config, self.W = config, Param(2)
    def backward(self): self.W.grad = self.config.scale; self.W.value[0] += 1
    def params(self): return [self.W]
def train(config):
    layer = Layer(config)
    weights = layer.W.value
    layer.backward()
    return weights[0] + layer.W.grad
def reset(config):
    layer = Layer(config)
    layer.params()[0].grad = 7
    return layer.W.grad
"""
LAYER_GRADERS = """from argparse import Namespace
from autograder import grades
CONFIG = Namespace(scale=5)
@grades("backward")
def test_backward(student):
    (layer := student.Layer(CONFIG)).backward()
    assert layer.W.grad == 5
@grades("params")
def test_params(student): assert len(student.Layer(CONFIG).params()) == 1
@grades("train")
def test_train(student): assert student.train(CONFIG) == 8
@grades("reset")
def test_reset(student): assert student.reset(CONFIG) == 7
"""


def test_a_stand_in_reads_and_changes_the_objects_that_an_object_holds(tmp_path):
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\nsections: {code: {questions: {"
        "backward: {points: 1, file: net.py, function: Layer.backward},"
        " params: {points: 1, file: net.py, function: Layer.params},"
        " train: {points: 1, file: net.py, depends_on: backward},"
        " reset: {points: 1, file: net.py, depends_on: params}}}}",
        "student_template/net.py": "",
        "reference/net.py": LAYER,
        "reference/graders/test_net.py": LAYER_GRADERS,
    }
    broken = LAYER.replace("self.config.scale; self.W.value[0] += 1", "1")
    work = {
        "one": broken,
        "two": broken.replace("weights[0] +", "weights[0] -"),
        "copy": LAYER.replace("[self.W]", "[]"),  # A change to a copy of its Param would be lost.
    }
    files = write_class(tmp_path / "class", {name: {"net.py": e} for name, e in work.items()})
    results = grade(files, tmp_path / "out", "--assignment", write(tmp_path / "hw", assignment))
    points = [list(results.points(e, ["backward", "train", "reset"]).values()) for e in work]
    assert points == [[0, 1, 1], [0, 0, 1], [1, 1, STAFF]]


def test_the_example_verifies_and_its_handout_names_a_methods_mistake(tmp_path):
    done = autograder("build", "handout", "--assignment", SOFTMAX, "--out", tmp_path / "h.zip")
    assert done.returncode == 0, done.stdout + done.stderr
    shutil.unpack_archive(tmp_path / "h.zip", tmp_path / "handout")
    handout = write(tmp_path / "handout", {FILE: CLASS["known_mistake"][0]})
    assert "The penalty is not halved." in autograder("check", cwd=handout).stdout


FILES = """import contextlib, glob, os, numpy as np
level = [0]
@contextlib.contextmanager
def raised():
    level[0] += 1
    yield level[0]
    level[0] -= 1
def names(): return os.listdir("data"), glob.glob("data/*"), next(os.walk("data"))[2]
def column(): return np.array([[1.0], [2.0]])
sizes = {"rows": 2}
"""
FILES_GRADERS = """from autograder import assert_close, grades
@grades("raised")
def test_raised(student):
    with student.raised() as level:
        assert level == 1
    assert student.level == [0]
@grades("names")
def test_names(student, reference):
    assert student.names() == reference.names()
    assert student.names()[0] == list("abcdef")
@grades("column")
def test_column(student, reference): assert_close(student.column(), reference.column())
@grades("sizes")
def test_sizes(student): assert student.sizes["rows"] == 2
"""


def test_contexts_listings_and_a_template_that_lacks_a_key(tmp_path):
    ids = "raised", "names", "column", "sizes"
    questions = ", ".join(f"{id_}: {{points: 1, file: hw.py}}" for id_ in ids)
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\nprovided: [data]\n"
        f"sections: {{code: {{questions: {{{questions}}}}}}}",
        "student_template/hw.py": "sizes = dict()",
        "reference/hw.py": FILES,
        "reference/graders/test_hw.py": FILES_GRADERS,
        **{f"student_template/data/{name}": "1" for name in "cafebd"},
    }
    # A loop that may stop elsewhere is no excuse for the same numbers in another shape.
    flat = "def raised(): return 1\ndef column(tol=1e-3):\n    while tol: return [1.0, 2.0]"
    work = {"right": FILES, "flat": FILES + flat, "blank": assignment["student_template/hw.py"]}
    work = write_class(tmp_path / "class", {name: {"hw.py": each} for name, each in work.items()})
    results = grade(work, tmp_path / "out", "--assignment", write(tmp_path / "a", assignment))
    assert results.points("right", ids) == dict.fromkeys(ids, 1)
    assert results.points("flat", ids) == {"raised": 0, "names": 1, "column": 0, "sizes": 1}
    assert results.points("blank", ids) == dict.fromkeys(ids, 0)
