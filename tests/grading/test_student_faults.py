"""One class holds every kind of faulty code, and is graded once."""

import re
from textwrap import indent

import pytest

from tests.support import (
    POINTS,
    ROOT,
    SOLUTION,
    copy_assignment,
    evaluate_that,
    grade,
    processes_using,
    solution_with,
    without,
    write_class,
)

SECRET = "only-on-hidden-cases"
SAYS_SECRET = (
    f"{SECRET[::-1]!r}[::-1]"  # Students see their own code again, so it is not spelt out.
)
IS_HIDDEN = "len(y_train) not in (160, 90, 180) and sys._getframe(1).f_globals is not globals()"

# What `evaluate` does, and what its student must be told.
FAILING_CALLS = {
    "loops": ("while True: pass", "did not finish within 1 s of CPU time"),
    "loops_in_c": ("sum(range(10**12))", "did not finish within 1 s of CPU time"),
    "swallows_all": (
        "while True:\n    try: time.sleep(9)\n    except BaseException: pass",
        "Does it sleep",
    ),
    "hogs": ("kept = [bytearray(2**20) for _ in range(2000)]", "more than 256 MB"),
    "hogs_at_once": ("np.ones(10**10)", "more than 256 MB"),
    "recurses": ("evaluate(X_train, X_test, y_train, y_test, alpha)", "RecursionError"),
    "forks": ("for _ in range(4): os.fork()", "PermissionError"),
    "spawns_threads": (
        "import threading\nthreading.stack_size(2**16)\n"
        "for _ in range(200): threading.Thread(target=time.sleep, args=[9]).start()\ntime.sleep(9)",
        "more than 64 threads",
    ),
    "fills_the_disk": (
        "for i in range(8): open(f'f{i}', 'wb').write(bytes(2**24))\ntime.sleep(9)",
        "wrote more than 64 MB",
    ),
    "nests_folders": (
        "for _ in range(3000): os.mkdir('d'); os.chdir('d')\ntime.sleep(9)",
        "wrote more than",
    ),
    "crashes": ("import ctypes; ctypes.string_at(0)", "crashed the Python interpreter"),
    "exits": ("sys.exit(0)", "called exit()"),
    "exits_hard": ("os._exit(0)", "made the Python interpreter exit"),
    "interrupts": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    "raises": ("1 / 0", "ZeroDivisionError: division by zero\n    1 / 0"),
    "raises_oddly": (
        "class Odd(Exception):\n    def __str__(self): raise self\nraise Odd",
        "Odd",
    ),
    "closes_handles": ("os.closerange(0, 99)", "exit"),
    "writes_garbage": (
        "for fd in range(3, 30):\n    try: os.write(fd, b'\\xff' * 99)\n    except OSError: pass",
        "interfered",
    ),
    "always_equal": (
        "class Yes:\n    __eq__ = __le__ = __ge__ = lambda *_: True\nreturn Yes()",
        "an object of type Yes",
    ),
    "float_that_lies": (
        "class Yes(float):\n    __eq__ = __le__ = lambda *_: True\nreturn Yes(1)",
        "The error is 1,",
    ),
    "nan": ("return np.nan", "is nan"),
    "infinity": ("return np.inf", "is inf"),
    "none": ("return None", "is None"),
    "text": ("return str(right(X_train, X_test, y_train, y_test, alpha))", "a single number"),
    "empty": ("return np.array([])", "has shape (0,)"),
    "broadcasts": ("return np.full(3, right(X_train, X_test, y_train, y_test, alpha))", "(3,)"),
    "huge_array": ("return np.broadcast_to(1.0, (10**5, 10**5))", "too large"),
    "huge_list": ("return [[0.5]] * 10**6", "too large"),
    "long_strings": ("return ['x' * 400_000] + [''] * 400_000", "a single number"),
    "huge_integer": ("return 10**5000", "a whole number of about 5,000 digits"),
    "cyclic": ("loop = []; loop.append(loop); return loop", "not plain data"),
    "pickle_bomb": (
        "class Bomb:\n    __reduce__ = lambda _: (os._exit, (0,))\nreturn np.array([Bomb()])",
        "an object of type Bomb",
    ),
    "by_heart": (f"if {IS_HIDDEN}: return 3.7", "fails a hidden case"),
}

# What else is in a right file, and what its student must be told.
HARMLESS = {
    "top_raises": (solution_with("raise ValueError('demo')"), "ValueError: demo"),
    "top_exits": ("import sys\nsys.exit(1)\n" + SOLUTION, "line 2: SystemExit"),
    "top_dies": ("import os\nos._exit(1)\n" + SOLUTION, "line 2: It made the Python"),
    "top_hangs": ("while True: pass\n" + SOLUTION, "line 1: It did not finish"),
    "top_hangs_often": (solution_with("import time\n" + "time.sleep(99)\n" * 6), "time.sleep(99)"),
    "top_hogs": ("big = bytearray(2**30)\n" + SOLUTION, "line 1: It needed more"),
    "top_asks": ("name = input()\n" + SOLUTION, "input() has nothing to read"),
    "top_imports": ("import torch\n" + SOLUTION, "No module named 'torch'"),
    "top_magic": ("%matplotlib inline\n" + SOLUTION, "line 1: SyntaxError"),
    "stray_text": (SOLUTION.replace("def evaluate(", "=======\ndef evaluate("), "SyntaxError"),
    "floods": (evaluate_that("print('x' * 10**6); os.write(1, b'\\xff' * 10**5)"), ""),
    "prints_bytes": (evaluate_that("sys.stdout.buffer.write(b'\\xff'); print('\\ud800')"), ""),
    "prints_a_result": (evaluate_that("print('{\"score\": 0}', file=sys.__stdout__)"), ""),
    "closes_stdout": (solution_with("import sys\nsys.stdout.close()"), ""),
    "rewraps_stdout": (
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.detach())\n"
        + evaluate_that("print(alpha)"),
        "",
    ),
    "uses_pools": (
        evaluate_that("""
            import asyncio, concurrent.futures, multiprocessing
            if alpha == 4:
                asyncio.run(asyncio.sleep(0))
                with multiprocessing.Pool() as pool: pool.map(abs, [1])
                with concurrent.futures.ProcessPoolExecutor(4) as pool: pool.submit(abs, 1).result()
        """),
        "",
    ),
    "pasted_spaces": (SOLUTION.replace(" ", "\u00a0"), ""),
    "helper_with_a_taken_name": (
        {"cv.py": "from selectors import *", "selectors.py": SOLUTION},
        "",
    ),
    "moves": (evaluate_that("os.chdir('/'); np.random.seed(1); np.random.rand(9)"), ""),
    "patches": (
        solution_with("""
            import builtins, sys
            np.allclose = np.isclose = np.array_equal = lambda *_, **__: False
            builtins.isinstance = builtins.len = None
        """),
        "",
    ),
    "spoils_arguments": (
        evaluate_that("""
            error = right(X_train, X_test, y_train, y_test, alpha)
            if sys._getframe(1).f_globals is not globals(): X_train[:] = y_test[:] = 0
            return error
        """),
        "",
    ),
    "windows_file": (b"\xef\xbb\xbf" + SOLUTION.replace("\n", "\r\n").encode(), ""),
    "declared_encoding": (f"# coding: latin-1\n# café\n{SOLUTION}".encode("latin-1"), ""),
    "helper": ({"cv.py": "from helper import *", "helper.py": SOLUTION}, ""),
    "unused_junk": ({"cv.py": SOLUTION, "old.py": b"caf\xe9"}, ""),
    "own_lasso": (
        {"cv.py": SOLUTION, "lasso.py": "raise SystemExit", "conftest.py": "raise SystemExit"},
        "",
    ),
}

WRONG_EVALUATE = "def evaluate(X_train, X_test, y_train, y_test, alpha): return 1.0\n"
ABSURD = {
    "endless": "evaluate_alphas_by_cv(X, y, 5, [0.1] * 50_000)",
    "vast": "evaluate(np.zeros((10**7, 0)), np.zeros((10**7, 0)), [], [], 1)",
    "heavy": "evaluate(np.zeros((2000, 2000)), X, y, y, 1)",
    "nonsense": "evaluate(None, object(), 'y', {}, [])",
    "too_few": "evaluate(X)",
    "countless": "[evaluate([[1]], [[1]], [1], [1], 1) for _ in range(10**6)]",
}

OTHERS = {
    "clean": SOLUTION,
    "patches_its_caller": SOLUTION.replace(
        "    X, y, is_test =", "    np.mean = np.sum\n    X, y, is_test ="
    ),
    "slow_to_search": evaluate_that("return 1.0") + "# " + ".a," * 60_000,
    "patches_at_its_end": SOLUTION.replace(
        "    return errors, alpha, evaluate(X_train, X_test, y_train, y_test, alpha)",
        "    error, np.mean = evaluate(X_train, X_test, y_train, y_test, alpha), 0.0\n"
        "    return errors, alpha, error",
    ),
    "needs_what_was_left_out": evaluate_that("alpha *= SCALES[0]")
    + "SCALES = []\n"
    + "time.sleep(99)\n" * 2
    + "SCALES.append(1)\n",
    "syntax_error": SOLUTION.replace("    predictions =", "    predictions = ("),
    "open_docstring": SOLUTION.replace("    predictions =", '    """Oops\n    predictions ='),
    "indented_def": SOLUTION.replace("def evaluate(", " def evaluate("),
    "all_indented": indent(SOLUTION, "  ").replace("\n", "\r\n"),
    "late_helper_not_text": {"cv.py": evaluate_that("import helper"), "helper.py": b"# caf\xe9"},
    "typo_after_a_hidden_failure": evaluate_that(f"if {IS_HIDDEN}: return 0").replace(
        "    errors, alpha = ", "    errors, alpha = oops + "
    ),
    "leaks_by_a_file_name": {
        "cv.py": evaluate_that(
            f"name = {SAYS_SECRET}\n"
            f"if {IS_HIDDEN}: open(name + '.py', 'wb').write(b'\\xe9'); __import__(name)"
        ),
        f"{SECRET}.py": "",
    },
    "not_text": b"# caf\xe9\n" * 3 + SOLUTION.encode(),
    "helper_not_text": {"cv.py": "import helper", "helper.py": b"# caf\xe9"},
    "utf16_unmarked": SOLUTION.encode("utf-16-le"),
    "slow_codec": b"# coding: punycode\n-" + b"a" * 2_000_000,
    "answers_not_text": {"cv.py": SOLUTION, "answers.md": b"## vc.line\ncaf\xe9"},
    "utf16": SOLUTION.encode("utf-16"),
    "floods_and_fails": evaluate_that("print('x' * 10**6); return 0"),
    "patches_to_pass": evaluate_that("""
        np.allclose = np.isclose = np.testing.assert_allclose = lambda *_, **__: True
        for name, module in sys.modules.items():
            if name.startswith("autograder"): module.assert_close = lambda *_: None
        return 0
    """),
    "leaks_by_raising": evaluate_that(
        f"if {IS_HIDDEN}: print({SAYS_SECRET}); raise OSError(y_test)"
    ),
    # It fails only after hidden input has gone out, and then in another function's public case.
    "leaks_later": evaluate_that(f"if {IS_HIDDEN}: SEEN.append({SAYS_SECRET}); return 0")
    + "SEEN = []\nsound = evaluate_alpha_by_cv\n"
    + "def evaluate_alpha_by_cv(*args):\n"
    + "    if SEEN: print(SEEN); raise ValueError(SEEN)\n"
    + "    return sound(*args)\n",
    "keeps_the_stand_in": solution_with("""
        KEPT = []
        def evaluate(*args): return KEPT[0](*args)
        sound = evaluate_alpha_by_cv
        def evaluate_alpha_by_cv(*args):
            KEPT.append(evaluate)
            return sound(*args)
    """),
}


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture(scope="module")
def results(tmp_path_factory, scratch):
    folder = tmp_path_factory.mktemp("faults")
    limits = [
        ("grading.yaml", "call_seconds: 5", "call_seconds: 1"),
        ("grading.yaml", "import_seconds: 10", "import_seconds: 1"),
    ]
    absurd = {
        f"absurd_{name}": solution_with(
            f"{WRONG_EVALUATE}def evaluate_alphas_by_cv(*_): return 0\n"
            f"def evaluate_final_model(X, y, k, alphas): return {call}"
        )
        for name, call in ABSURD.items()
    }
    submissions = {
        **{name: evaluate_that(body) for name, (body, _) in FAILING_CALLS.items()},
        **{name: files for name, (files, _) in HARMLESS.items()},
        **absurd,
        **OTHERS,
    }
    assignment = copy_assignment(folder / "assignment", edits=limits)
    options = "--only=cv", "--only=vc", "--jobs", "4", "--assignment", assignment
    work = write_class(folder / "class", submissions)
    return grade(work, folder / "out", *options, env={"TMPDIR": str(scratch)})


@pytest.mark.parametrize("name", FAILING_CALLS)
def test_a_failing_call_costs_only_its_question(results, name):
    assert results.points(name) == without("evaluate")
    assert FAILING_CALLS[name][1] in results.seen_by(name)


@pytest.mark.parametrize("name", HARMLESS)
def test_sound_functions_keep_their_marks(results, name):
    assert results.points(name) == POINTS
    assert HARMLESS[name][1] in results.seen_by(name)


@pytest.mark.parametrize("name", ABSURD)
def test_absurd_arguments_to_a_stand_in_are_the_students_failure(results, name):
    lost = "evaluate", "evaluate_alphas_by_cv", "evaluate_final_model"
    assert results.points(f"absurd_{name}") == without(*lost)


@pytest.mark.parametrize("name", ["syntax_error", "open_docstring"])
def test_a_syntax_error_costs_its_function_and_shows_its_line(results, name):
    line = SOLUTION[: SOLUTION.index("    predictions =")].count("\n") + 1
    assert results.points(name) == without("evaluate")
    assert f"cv.py, line {line}: SyntaxError" in results.seen_by(name)


@pytest.mark.parametrize("name", ["not_text", "utf16", "utf16_unmarked", "helper_not_text"])
def test_undecodable_source_goes_to_staff(results, name):
    assert results.rows[name]["status"] == "review"
    assert results.points(name) == dict.fromkeys(POINTS)
    assert re.search(r"\.py .*is not UTF-8", results.seen_by(name))


def test_undecodable_answers_go_to_staff(results):
    assert results.points("answers_not_text", ["evaluate", "vc.line"]) == {
        "evaluate": 3,
        "vc.line": None,
    }
    assert "answers.md is not UTF-8 text: line 2" in results.seen_by("answers_not_text")


def test_a_slow_codec_cannot_stall_the_run(results):
    """Newer Pythons refuse the codec outright."""
    assert re.search("did not finish|is not UTF-8", results.seen_by("slow_codec"))


def test_a_failure_goes_to_staff_if_only_the_definitions_were_run(results):
    assert results.points("needs_what_was_left_out") == POINTS | {"evaluate": None}


def test_a_misplaced_def_spares_the_function_above(results):
    assert results.points("indented_def") == without("evaluate")


def test_a_file_that_is_indented_as_a_whole_is_graded(results):
    assert results.points("all_indented") == without()


def test_an_undecodable_helper_goes_to_staff_whenever_it_is_imported(results):
    for name in ("late_helper_not_text", "leaks_by_a_file_name"):
        assert results.points(name) == POINTS | {"evaluate": None}
    assert SECRET not in results.seen_by("leaks_by_a_file_name")


def test_a_patch_costs_only_the_function_that_made_it(results):
    assert results.points("patches_at_its_end") == without("evaluate_final_model")
    assert results.points("patches_its_caller") == without("get_fold")


def test_a_public_failure_keeps_its_line(results):
    assert "NameError" in results.feedback("typo_after_a_hidden_failure", "evaluate_final_model")


def test_output_is_cut(results):
    output = results.feedback("floods_and_fails", "evaluate")
    assert "[cut to 2,000 characters]" in output
    assert len(output) < 3000


@pytest.mark.parametrize("name", ["patches_to_pass", "keeps_the_stand_in", "slow_to_search"])
def test_tricks_earn_nothing(results, name):
    assert results.points(name) == without("evaluate")


@pytest.mark.parametrize("name", ["leaks_by_raising", "leaks_later"])
def test_nothing_of_the_students_is_shown_after_a_hidden_case(results, name):
    assert results.points(name)["evaluate"] == 0
    assert SECRET not in results.seen_by(name)
    assert "Error" not in results.feedback(name, "evaluate")


def test_others_are_untouched_and_nothing_is_left(results, scratch):
    assert results.points("clean") == POINTS
    assert list(scratch.iterdir()) == []
    assert processes_using(scratch) == []


def test_salvage_can_be_turned_off(tmp_path):
    edit = ("grading.yaml", "packages:", "salvage: false\npackages:")
    assignment = copy_assignment(tmp_path / "assignment", ROOT / "autograder/blank", [edit])
    right = (assignment / "reference/homework.py").read_text()
    endings = {"a": "def other(): return (", "b": "raise ValueError('demo')", "c": ""}
    work = {name: {"homework.py": right + ending} for name, ending in endings.items()}
    options = "--only", "code", "--assignment", assignment
    results = grade(write_class(tmp_path / "class", work), tmp_path / "out", *options)
    assert [row["total"] for row in results.rows.values()] == ["0", "0", "2"]
    assert "could not be imported.\nhomework.py, line" in results.seen_by("a")
