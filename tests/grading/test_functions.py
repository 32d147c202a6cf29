"""Plain functions of an assignment that has nothing to do with the bundled one."""

import sys
from textwrap import indent

import numpy as np
import pytest

from tests.support import autograder, grade, write, write_class

SOLUTION = """
import math
import numpy as np

def scale(x, /, *rest, by, shift=0.0, **notes):
    return x * by + shift + sum(rest)

def standardise(x):
    return scale(x - x.mean(), 0, 0, by=1 / x.std(), why="so")

def paths(n, k):
    return math.comb(n, k)

def residue(x):
    return (x - x.mean()).sum()

def likelihood(p):
    return np.prod(p)

def halve(x):
    return x / 2

def noise(n):
    return np.random.normal(size=n)

def chance(n):
    return 0.5**n, math.comb(30, 12)

def whole_residue(x):
    return (x - x.mean()).sum() + 0

def fit(x):
    X = np.vander(x, 9)
    return np.linalg.inv(X.T @ X) @ X.T @ np.sin(40 * x)

def step(w):
    w *= 0.5

def walk(n):
    w = np.random.rand() + noise(n)
    step(w)
    return w + np.random.rand()
"""
PARSES = "import argparse\nA = argparse.ArgumentParser().parse_args()\n"
NAMES = [
    "scale",
    "standardise",
    "paths",
    "residue",
    "likelihood",
    "halve",
    "noise",
    "step",
    "walk",
    "chance",
    "whole_residue",
    "fit",
]
ASSIGNMENT = {
    "grading.yaml": "format: 1\ntitle: T\nseed: 5\nonly: code\nprovided: tools.py, units.py\n"
    + "limits: {call_seconds: 1}\n"
    + "sections:\n  code:\n    questions:\n"
    + "".join(f"      {name}: {{points: 1, file: hw.py}}\n" for name in NAMES)
    .replace("standardise: {", "standardise: {depends_on: scale, ")
    .replace("walk: {", "walk: {depends_on: [noise, step], "),
    "student_template/hw.py": "import numpy as np\n"
    + "".join(f"def {name}(x):\n    '''Do it.'''\n    return x  # TODO\n" for name in NAMES[1:])
    + "def scale(x):\n    raise NotImplementedError\n",
    "student_template/tools.py": "from units import TWO",
    "student_template/units.py": "TWO = 2",
    "reference/hw.py": f"import tools\n{PARSES}{SOLUTION}",
    "reference/cases/hw.py": """
from autograder import Case
def scale(rng, hidden):
    yield (rng.normal(size=50),)
    if hidden:
        yield Case(rng.normal(size=3000) * 1e6, about="large values")
standardise = residue = halve = scale
def paths(rng, hidden): yield from [(80, 40), (30, 12)]
def likelihood(rng, hidden): yield (rng.uniform(0.3, 0.6, size=47),)
def noise(rng, hidden): yield (4,)
step, walk = scale, noise
def fit(rng, hidden): yield (rng.uniform(size=30),)
def chance(rng, hidden): yield (52,)
def whole_residue(rng, hidden): yield (rng.integers(1000, size=333),)
""",
    "reference/graders/test_hw.py": "from autograder import assert_close, grades\n"
    + "from tools import TWO\n"
    + "".join(
        f"@grades('{name}')\ndef test_{name}(student, reference, case):\n"
        f"    assert_close(student.{name}(*case), reference.{name}(*case))\n"
        for name in NAMES
        if name not in ("scale", "halve", "step")
    )
    + """
@grades("scale")
def test_scale(student, reference, case):
    assert_close(student.scale(*case, by=3), reference.scale(*case, by=3))

@grades("step")
def test_step(student, reference, case):
    assert student.step(*case) is None

@grades("halve")
def test_halve(student, reference, case):
    want, got = reference.halve(*case), student.halve(*case)
    want /= TWO
    got /= 2
    assert_close(got, want)
    case[0][:] = 0
""",
}


def changed(old, new, before=""):
    assert old in SOLUTION
    return before + SOLUTION.replace(old, new)


WRONG_SCALE = changed("x * by +", "x / by +")
STAFF = None
# Each has full marks, but for these.
CLASS = {
    **{f"right_{n}": (f"# {n}\n{SOLUTION}", {}) for n in range(3)},
    "keywords_to_a_stand_in": (WRONG_SCALE, {"scale": 0}),
    "own_names_to_a_stand_in": (
        WRONG_SCALE.replace("by, shift", "factor=1, shift").replace("by=", "factor="),
        {"scale": 0},
    ),
    "a_stand_in_draws": (changed("normal(size=n)", "rand(n)"), {"noise": STAFF}),
    "a_stand_in_works_in_place": (changed("w *= 0.5", "return w / 2"), {"step": 0}),
    "off_by_one": (changed("comb(n, k)", "comb(n, k) + (n == 30)"), {"paths": 0}),
    "off_by_one_in_a_vast_number": (changed("comb(n, k)", "comb(n, k) + (n == 80)"), {"paths": 0}),
    "other_rounding": (changed("(x - x.mean()).sum()\n", "sum(x[::-1] - sum(x) / len(x))\n"), {}),
    "exact_zero": (changed("(x - x.mean()).sum()\n", "0.0\n"), {}),
    "rounding_of_whole_data": (changed("(x - x.mean()).sum() + 0", "sum(x[::-1] - x.mean())"), {}),
    "rounding_in_single": (changed("(x - x.mean()).sum() + 0", "np.float32(3e-6)"), {}),
    "tiny_and_unclear": (changed("0.5**n,", "0.0,"), {"chance": STAFF}),
    "off_by_one_in_a_pair": (changed("comb(30, 12)", "comb(30, 12) + 1"), {"chance": 0}),
    "more_than_rounding": (changed("(x - x.mean()).sum()\n", "1e-9\n"), {"residue": 0}),
    "tiny_is_not_zero": (changed("np.prod(p)", "0.0"), {"likelihood": 0}),
    "tiny_and_twice_too_large": (changed("np.prod(p)", "2 * np.prod(p)"), {"likelihood": 0}),
    "number_in_an_array": (changed("np.prod(p)", "np.prod(p) * np.eye(1)"), {"likelihood": STAFF}),
    "wrong_in_an_array": (changed("np.prod(p)", "np.sum(p) * np.eye(1)"), {"likelihood": 0}),
    "own_generator": (changed("random.normal", "random.default_rng(1).normal"), {"noise": STAFF}),
    "draws_more": (changed("normal(size=n)", "normal(size=2 * n)[n:]"), {"noise": STAFF}),
    "draws_too_many": (changed("normal(size=n)", "normal(size=2 * n)"), {"noise": 0}),
    "turns_its_draws": (
        changed("normal(size=n)", "normal(size=n)[::-1]"),
        {"noise": STAFF},
    ),
    "in_single_precision": (
        changed("x / 2", "((x.astype(np.float32) + 500) / 2).astype(float) - 250"),
        {"halve": STAFF},
    ),
    "draws_nothing": (changed("random.normal(size=n)", "ones(n)"), {"noise": 0}),
    "overwrites_a_function": (f"{SOLUTION}halve = halve(4)", {"halve": STAFF}),
    "fails_when_large": (changed("x / 2", "np.clip(x / 2, -99, 99)"), {"halve": 0}),
    # What one function does to the process costs no other its points.
    "patches_numpy": (
        changed("    return math.comb(n", "    np.prod = np.sum\n    return math.comb(n"),
        {},
    ),
    "patches_itself": (
        changed("return math.comb(n, k)", "n, math.comb = math.comb(n, k), 0.0\n    return n"),
        {"paths": 0},
    ),
    "keeps_the_memory": (
        changed("return math", "global A; A = np.ones(10**7)\n    return math").replace(
            "return np.prod(p)", "return np.prod(p) * np.ones(25 * 10**6)[0]"
        ),
        {},
    ),
    # Packages that the assignment does not list.
    "imports_two_at_once": (changed("import numpy as np", "import yaml as y, numpy as np"), {}),
    "hints_with_it": (changed("halve(x)", "halve(x: nothere.Array)", "import nothere\n"), {}),
    "has_it_and_a_bug": (changed("x / 2", "x / 3", "import nothere\n"), {"halve": 0}),
    "has_all_its_names_and_a_bug": (
        changed("x / 2", "x / 3", "from nothere import *\n"),
        {"halve": 0},
    ),
    "has_it_and_a_typo": (changed("x / 2", "y / 2", "import nothere\n"), {"halve": 0}),
    **{
        name: (changed("    return x / 2", f"    {line}\n    return x / 2", top), {"halve": STAFF})
        for name, top, line in [
            ("uses_it", "from tqdm import tqdm\n", "for _ in tqdm(range(3)): pass"),
            ("imports_it_inside", "", "import seaborn"),
            ("uses_what_it_made", "import yaml\nCONFIG = yaml.safe_load('a: 1')\n", "CONFIG['a']"),
            ("fills_a_list", "import yaml\nL = []\nfor n in yaml.load(): L.append(n)\n", "L[0]"),
            ("caught_its_absence", "try: import yaml\nexcept ImportError: yaml = None\n", "yaml.x"),
            ("hides_the_error", "import yaml\n", "try: yaml.x\n    except Exception: return 0"),
            ("sets_up_with_it", "def go():\n import yaml\n global G; G = 1\ngo()\n", "G"),
            ("takes_all_its_names", "from tqdm import *\n", "trange(2)"),
            ("hides_a_name_of_its", "from tqdm import *\n", "try: trange\n    except: return 0"),
            ("may_have_its_sum", "from jax.numpy import *\n", "sum(x, axis=0)"),
            ("needs_a_gpu", "", "raise AssertionError('Torch not compiled with CUDA enabled')"),
            ("lacks_its_helper", "import helper\n", "helper.go()"),
            ("uses_a_retired_name", "", "x = x + 0 / np.Inf"),
            ("does_what_older_numpy_allowed", "", "x[0] = x[:1]"),
            ("saves_into_a_dropped_folder", "", "open('figures/a.png', 'w')"),
            ("opens_its_own_path", "", "open('C:/Users/s/HW.py')"),
        ]
    },
    "decorates_with_it": (
        changed("def halve", "@jit\ndef halve", "from nb import jit\n"),
        {"halve": STAFF},
    ),
    "newer_syntax": (
        changed("    return x / 2", """    f"{x.shape[len("")]}"\n    return x / 2"""),
        {"halve": STAFF} if sys.version_info < (3, 12) else {},
    ),
    "parses_its_arguments": (
        f"{PARSES}{SOLUTION}B = A",
        {},
    ),
    "changes_a_provided_module": (
        {
            "hw.py": changed("x / 2", "tools.half(x)", "import tools\n"),
            "tools.py": "def half(x): return x / 2",
        },
        {"halve": STAFF},
    ),
    # The reference's own digits are unsteady here.
    "solves_it_better": (changed("inv(X.T @ X) @ X.T", "pinv(X)"), {"fit": STAFF}),
    "solves_another": (changed("inv(X.T @ X)", "inv(X.T @ X + 1e-6 * np.eye(9))"), {"fit": 0}),
    "changes_it_and_has_a_typo": (
        {"hw.py": changed("x / 2", "z / 2"), "tools.py": "def half(x): return x / 2"},
        {"halve": 0},
    ),
    # Were these three run, each would take the whole limit, and ROOT would then be left out.
    "slow_demos": (
        changed("x / 2", "x / ROOT") + "while True: halve(1)\n" * 3 + "ROOT = math.sqrt(4)\n",
        {},
    ),
    "opens_a_file_that_it_lacks": (changed("x / 2", "open('data.csv')"), {"halve": 0}),
    "stub_beside_a_document": (
        {
            "hw.py": changed("return np.random.normal(size=n)", "pass").replace("prod", "sum"),
            "work.pdf": "%PDF-1.4",
        },
        {"noise": STAFF, "likelihood": 0},
    ),
}


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return write(tmp_path_factory.mktemp("assignment"), ASSIGNMENT)


@pytest.fixture(scope="module")
def results(assignment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    files = {
        n: each if isinstance(each, dict) else {"hw.py": each} for n, (each, _) in CLASS.items()
    }
    work = write_class(folder / "class", files)
    return grade(work, folder / "out", "--assignment", assignment, "--jobs=1")


@pytest.mark.parametrize("name", CLASS)
def test_marks(results, name):
    if name == "does_what_older_numpy_allowed" and np.lib.NumpyVersion(np.__version__) < "2.4.0":
        pytest.skip("The installed version allows it.")
    assert results.points(name, NAMES) == dict.fromkeys(NAMES, 1) | CLASS[name][1]


def test_the_missing_package_is_named(results):
    assert "tqdm" in results.feedback("uses_it", "halve")


def test_code_has_no_arguments_of_ours(results):
    assert results.json("parses_its_arguments")["output"] == ""


def test_a_failed_hidden_case_shows_the_authors_words(results):
    assert results.feedback("fails_when_large", "halve") == "It fails a hidden case: large values."


def test_self_check_tells_what_is_to_do_from_what_fails(assignment, tmp_path):
    template = ASSIGNMENT["student_template/hw.py"]
    work = write(tmp_path, {"hw.py": f"{template}def halve(x): return x / 3\n"})
    lines = autograder("check", work, "--assignment", assignment).stdout.splitlines()
    assert [line.split()[1] for line in lines if "FAIL" in line] == ["halve"]
    assert [line.split()[2] for line in lines if line.startswith("  to do")] == NAMES[:5] + NAMES[
        6:
    ]


ROOT_OF_TWO = """def root():
    x = 1.0
    while abs(x * x - 2) > 1e-4:
        x += (2 - x * x) / 10
    return x"""


def points_for_root(tmp_path, solution, work, value="root()", template=None):
    """`work` gives each student's a.py, or all their files."""
    assignment = {
        "grading.yaml": "format: 1\ntitle: T\nseed: 5\n"
        f"provided: {list(template or ())}\n"
        "sections: {code: {questions: {root: {points: 1, file: a.py}}}}",
        "student_template/a.py": "",
        **{f"student_template/{name}": text for name, text in (template or {}).items()},
        "reference/a.py": solution,
        "reference/graders/test_a.py": "from autograder import assert_close, grades\n"
        "@grades('root')\n"
        f"def test_root(student, reference): assert_close(student.{value}, reference.{value})",
    }
    options = "--assignment", write(tmp_path / "assignment", assignment)
    files = {name: {"a.py": own} if isinstance(own, str) else own for name, own in work.items()}
    results = grade(write_class(tmp_path / "class", files), tmp_path / "out", *options)
    return [results.points(name, ["root"])["root"] for name in work]


def test_a_loop_that_converges_a_step_later_goes_to_staff(tmp_path):
    later = ROOT_OF_TWO + " + (2 - x * x) / 10"
    helper = later.replace("root()", "solve()")
    method = indent(later.replace("root()", "__call__(self)"), "    ")
    work = {
        "later": later,
        "helper": f"{helper}\ndef root(): return solve()",
        "method": f"class Solver:\n{method}\ndef root(): return Solver()()",
        "module": {"a.py": "from b import solve as go\ndef root(): return go()", "b.py": helper},
        "salvaged": f"{later}\ndef other(:\n    pass",
        "recursive": "def root(x=1.0):\n    if abs(x * x - 2) < 1e-3:\n        return x\n"
        "    return root(x + (2 - x * x) / 10)",
        "solver": "def newton(f): return 1.415\ndef root(): return newton(abs)",
        "far": ROOT_OF_TWO.replace("2", "3"),
        "no_loop": "def root(): return 1.415",
        "unused_loop": f"{helper}\ndef root(): return 1.415",
    }
    assert points_for_root(tmp_path, ROOT_OF_TWO, work) == [None] * 7 + [0] * 3


def test_so_does_a_guard_against_zero_or_the_sign_of_an_eigenvector(tmp_path):
    code = "import numpy as np\ndef root(x): return np.log(x + {}), {}".format
    vectors = "np.linalg.eigh([[2, 1], [1, 3]])[1]"
    work = {
        "guard": code("1e-5", vectors),
        "no_guard": code("0.005", vectors),
        "one_flipped": code(0, f"{vectors} * [1, -1]"),
        "one_entry_flipped": code(0, f"{vectors} * [[1, 1], [1, -1]]"),
    }
    assert points_for_root(tmp_path, code(0, vectors), work, "root(3.0)") == [None, 0, None, 0]


@pytest.mark.parametrize("result", ["len(path)", "path", "(path[-1], len(path))"])
def test_so_does_its_count_of_steps_or_its_history(tmp_path, result):
    loop = (
        "def root():\n    path = [1.0]\n    while path[-1] - 0.5 > {}:\n"
        f"        path.append(path[-1] / 2 + 0.25)\n    return {result}"
    ).format
    work = {"later": loop("5e-5"), "far": loop("1e-1")}
    assert points_for_root(tmp_path, loop("1e-4"), work) == [None, 0]


def test_a_history_of_losses_of_another_length_never_earns_a_mark(tmp_path):
    descent = (
        "def root():\n    w, losses = 4.0, [17.0]\n    while abs(w) > {}:\n"
        "        w -= {} * 2 * w\n        losses.append(w * w + 1)\n    return losses{}"
    ).format
    work = {
        "same": descent(1e-3, 0.1, ""),
        "longer": descent(1e-4, 0.1, ""),
        "shorter": descent(1e-2, 0.1, ""),
        "padded": descent(1e-3, 0.1, " + [99.0]"),  # Wrong, but only where the reference has ended.
        "other_rate": descent(1e-3, 0.11, ""),
        "first_only": descent(1e-3, 0.1, "[:1]"),
        "empty": descent(1e-3, 0.1, "[:0]"),
        "no_tolerance": "def root(): return [16 * 0.64**step + 1 for step in range(40)]",
    }
    assert points_for_root(tmp_path, work["same"], work) == [1, None, None, None, 0, 0, 0, 0]


def test_a_pause_that_was_left_in_costs_no_points(tmp_path):
    work = {
        "builtin": "def root(): breakpoint(); return 2",
        "pdb": "import pdb\ndef root(): pdb.set_trace(); return 2",
        "by_name": "from pdb import set_trace\nset_trace()\ndef root(): set_trace(); return 2",
        "wrong": "def root(): breakpoint(); return 3",
        "input": "def root(): input('Press Enter.'); return 2",
    }
    assert points_for_root(tmp_path, "def root(): return 2", work) == [1, 1, 1, 0, None]


@pytest.mark.parametrize(("value", "points"), [("root().w", None), ("root().get()", 0)])
def test_a_vector_that_is_stored_as_a_column_goes_to_staff(tmp_path, value, points):
    model = "class root:\n    w = {}\n    def get(self): return self.w".format
    work = {"column": model([[1.0], [2.0]]), "wrong": model([[1.0], [2.5]])}
    assert points_for_root(tmp_path, model([1.0, 2.0]), work, value) == [points, 0]


def test_the_solution_and_a_provided_module_may_import_each_other(tmp_path):
    solution = "from twice import twice\ndef one(): return 1\ndef root(): return twice()"
    template = {"twice.py": "import a\ndef twice(): return 2 * a.one()"}
    work = {"right": solution, "wrong": solution.replace("1", "3")}
    assert points_for_root(tmp_path, solution, work, template=template) == [1, 0]
