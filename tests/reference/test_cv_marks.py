"""Each cv.py loses the points of its faulty functions, and no others."""

import json
import shutil
from textwrap import dedent

import pytest

from tests.reference import mutants
from tests.support import (
    POINTS,
    ROOT,
    SAME_EVERYWHERE,
    SOLUTION,
    autograder,
    copy_assignment,
    grade,
    solution_with,
    without,
    write_class,
)

BLIND = json.loads((ROOT / "tests/data/submissions.json").read_text())

DUE = {
    **SAME_EVERYWHERE,
    **{each["name"]: (each["source"], without(*each["bugs"])) for each in BLIND["cv"]},
    **{name: (source, without(function)) for name, source, function in mutants.harmful()},
    # Its callers expect its wrong order, so they pass only as written.
    "consistent_order": (
        SOLUTION.replace("X[is_test], y[~is_test]", "y[~is_test], X[is_test]").replace(
            "evaluate(*get_fold(X, y, assignments, fold), alpha)",
            "own(X, y, assignments, fold, alpha)",
        )
        + "def own(X, y, assignments, fold, alpha):\n"
        + "    a, b, c, d = get_fold(X, y, assignments, fold)\n"
        + "    return evaluate(a, c, b, d, alpha)\n",
        without("get_fold"),
    ),
    "only_the_last": (
        SOLUTION[: SOLUTION.index("def get_fold")]
        + SOLUTION[SOLUTION.index("def evaluate_final") :],
        without("get_fold", "evaluate", "evaluate_alpha_by_cv", "evaluate_alphas_by_cv"),
    ),
    "bug_in_a_helper_module": (
        {"cv.py": "from work import *", "work.py": SOLUTION.replace("** 2", "** 4")},
        without("evaluate"),
    ),
    "centres_the_callers_y": (
        solution_with("""
            sound = evaluate_alpha_by_cv
            def evaluate_alpha_by_cv(X, y, assignments, alpha):
                y -= y.mean()
                return sound(X, y, assignments, alpha)
        """),
        without("evaluate_alpha_by_cv"),
    ),
}
WRONG_ALPHA = SOLUTION.replace("np.argmin", "np.argmax")
CACHED = """
    sound, seen = {0}, {{}}
    def {0}(*args): return seen.setdefault({1}, sound(*args))
"""
DUE |= {
    "counts_on_a_list": (
        WRONG_ALPHA.replace("return errors, alphas[", "return list(errors), alphas[").replace(
            "    return errors, alpha, ",
            "    errors.index(min(errors))\n    return errors, alpha, ",
        ),
        without("evaluate_alphas_by_cv"),
    ),
    "held_by_a_default_argument": (
        SOLUTION.replace("** 2", "** 4")
        .replace("assignments: Array, alpha: float", "assignments, alpha, score=evaluate")
        .replace("sum(evaluate(", "sum(score("),
        without("evaluate"),
    ),
    **{
        f"{function}_cached_by_{name}": (
            solution_with(CACHED.format(function, key)),
            without(function),
        )
        for function in ("evaluate", "evaluate_alpha_by_cv")
        for name, key in (("alpha", "args[-1]"), ("data", "args[0].tobytes() + args[2].tobytes()"))
    },
    "rounds": (
        solution_with(
            "sound = evaluate_alpha_by_cv\nevaluate_alpha_by_cv = lambda *a: round(sound(*a), 3)"
        ),
        without("evaluate_alpha_by_cv"),
    ),
}
# Its callers are right given either order, so one subset of stand-ins must be tried.
DUE["two_bugs_one_relied_on"] = (
    DUE["consistent_order"][0].replace("** 2", "** 4"),
    without("get_fold", "evaluate"),
)

CENTRING = """
    sound = {0}
    def {0}(*args):
        args[0][:] -= (mean := args[0].mean(axis=0))
        if sound.__name__ == "evaluate": args[1][:] -= mean
        value = sound(*args)
        {1}
        return value
"""
ONE_ALPHA_AT_A_TIME = """
    def evaluate_final_model(X, y, k, alphas):
        errors = []
        for alpha in alphas:
            {0}
            errors += list(evaluate_alphas_by_cv(X[:180], y=y[:180], k=k, alphas=[alpha])[0])
        alpha = alphas[int(np.argmin(errors))]
        return errors, alpha, evaluate(X[:180], X[180:], y[:180], y[180:], alpha)
"""
DRAW_FOR_EACH_ALPHA = SOLUTION.replace(
    "X, y, assignments, alpha) for", "X, y, create_k_folds(len(X), k), alpha) for"
)
SPARE_DRAW = SOLUTION.replace(
    "    assignments = c", "    create_k_folds(9, 2)\n    assignments = c"
)
DUE |= {
    **{
        f"centres_in_{function}": (solution_with(CENTRING.format(function, "")), without())
        for function in ("evaluate", "evaluate_final_model")
    },
    "centres_and_undoes_it": (
        solution_with(CENTRING.format("evaluate_alpha_by_cv", "args[0][:] += mean")),
        without(),
    ),
    "redraws_behind_a_stand_in": (
        WRONG_ALPHA + dedent(ONE_ALPHA_AT_A_TIME.format("")),
        without("evaluate_alphas_by_cv", "evaluate_final_model"),
    ),
    "redraws_behind_a_sound_go_between": (
        SOLUTION.replace("** 2", "** 4") + dedent(ONE_ALPHA_AT_A_TIME.format("")),
        without("evaluate", "evaluate_final_model"),
    ),
    "reseeds_before_a_stand_in": (
        SOLUTION.replace("return errors, alphas[", "return -errors, alphas[")
        + dedent(ONE_ALPHA_AT_A_TIME.format("np.random.seed(547)")),
        without("evaluate_alphas_by_cv"),
    ),
    "own_folds_reseed": (
        DRAW_FOR_EACH_ALPHA.replace(
            "np.random.permutation", "np.random.RandomState(7).permutation"
        ),
        without(),
    ),
    "own_folds_take_a_seed": (
        SOLUTION.replace("n: int, k: int", "n, k, seed=None").replace(
            "(len(X), k)", "(len(X), k, 1)"
        ),
        without(),
    ),
    "own_folds_by_keyword": (
        SOLUTION.replace("(len(X), k)", "(folds=k, rows=len(X))")
        + "def create_k_folds(rows, folds): return np.random.permutation(rows) % folds * 1.0\n",
        without(),
    ),
}
# A lower function's mistake, made again where only the last function runs into it.
INLINE = """
    equal_fold_size_assumed fixedd lastrow test_rows_left_in_train clip round2 nminus1 var
    median_of_folds last_fold_skipped partition_per_alpha best100 earlystop skiplast
""".split()
DUE |= {
    f"inline_{name}": (
        {"cv.py": SOLUTION + "from own import evaluate_final_model", "own.py": DUE[name][0]},
        without("evaluate_final_model"),
    )
    for name in INLINE
}
DUE |= {
    f"rounds_the_test_error_to_{digits}": (
        SOLUTION.replace("alpha, evaluate(", "alpha, round(evaluate(").rstrip() + f", {digits})",
        without(*lost),
    )
    for digits, lost in {3: ["evaluate_final_model"], 4: []}.items()
}
DUE["staff_decide_where_the_reference_cannot_stand_in"] = (
    solution_with("""
        def evaluate(X_train, X_test, y_train, y_test, alpha, with_model=False): return 0, None
        def evaluate_final_model(X, y, k, alphas):
            errors, alpha = evaluate_alphas_by_cv(X[:180], y[:180], k, alphas)
            error, _ = evaluate(X[:180], X[180:], y[:180], y[180:], alpha, with_model=True)
            return errors, alpha, error
    """),
    without("evaluate") | {"evaluate_final_model": None},
)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    return write_class(tmp_path_factory.mktemp("class"), {name: DUE[name][0] for name in DUE})


@pytest.fixture(scope="module")
def results(work, tmp_path_factory):
    return grade(work, tmp_path_factory.mktemp("out"), "--only", "cv")


@pytest.mark.parametrize("name", DUE)
def test_only_the_faulty_functions_lose_points(results, name):
    assert results.points(name) == DUE[name][1]


def test_marks_do_not_depend_on_the_seed_or_the_number_of_jobs(results, work, tmp_path, seed):
    edit = ("grading.yaml", "\nseed: ", f"\nseed: {seed}  # ")
    options = "--assignment", copy_assignment(tmp_path / "assignment", edits=[edit])
    again = grade(work, tmp_path / "out", "--only=cv", "--jobs=7", *options)
    assert again.rows == results.rows


def test_a_spare_draw_does_not_halve_the_time_limit(tmp_path):
    slow = """
        import time
        sound = evaluate_final_model
        def evaluate_final_model(X, *rest):
            end = time.process_time() + (0.6 if len(X) == 200 else 0)
            while time.process_time() < end: pass
            return sound(X, *rest)
    """
    limit = ("grading.yaml", "call_seconds: 5", "call_seconds: 1")
    options = "--only=cv", "--assignment", copy_assignment(tmp_path / "assignment", edits=[limit])
    work = write_class(tmp_path / "class", {"a": SPARE_DRAW + dedent(slow)})
    assert grade(work, tmp_path / "out", *options).points("a") == without()


def test_verify_names_a_mistake_that_the_graders_miss(tmp_path):
    lax = ("reference/graders/test_cv.py", "TOLERANCE = 5e-3", "TOLERANCE = 0.3")
    reference = copy_assignment(tmp_path, edits=[lax]) / "reference"
    shutil.rmtree(reference / "variants")
    for function in POINTS.keys() - {"evaluate_alpha_by_cv"}:
        (reference / f"mistakes/{function}.py").unlink()
    done = autograder("verify", "--only=cv", "--assignment", tmp_path)
    assert done.returncode == 1
    assert "pooled by size" in done.stdout
