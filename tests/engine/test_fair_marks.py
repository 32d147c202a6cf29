import json

import pytest

from tests import mutants
from tests.support import (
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
# Its callers are right given either order, so one subset of stand-ins must be tried.
DUE["two_bugs_one_relied_on"] = (
    DUE["consistent_order"][0].replace("** 2", "** 4"),
    without("get_fold", "evaluate"),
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


def test_step_cost(tmp_path):
    work = write_class(
        tmp_path / "class", {e["name"]: {"rcd.py": e["source"]} for e in BLIND["rcd"]}
    )
    rows = grade(work, tmp_path / "out", "--only", "rcd").rows
    assert {name: row["rcd.fast"] for name, row in rows.items()} == {
        each["name"]: str(each["points"]) for each in BLIND["rcd"]
    }


def test_verify_names_a_mistake_that_the_graders_miss(tmp_path):
    lax = ("reference/graders/test_cv.py", "TOLERANCE = 1e-3", "TOLERANCE = 0.3")
    done = autograder("verify", "--only=cv", "--assignment", copy_assignment(tmp_path, edits=[lax]))
    assert done.returncode == 1
    assert "pooled by size" in done.stdout
