"""What an author can get wrong, on the blank assignment."""

import pytest

from tests.support import ROOT, autograder, copy_assignment, grade, write_class

BLANK = ROOT / "autograder/blank"
GRADERS = "reference/graders/test_homework.py"
ASSERTION = "assert_close(student.mean(*case), reference.mean(*case))"
RIGHT = {"homework.py": "def mean(x): return x.mean()", "answers.md": "## slope\n2x - 2a"}


@pytest.fixture
def work(tmp_path):
    return write_class(tmp_path / "class", {"a": RIGHT, "b": {"answers.md": "## slope\nx - a"}})


def edited(tmp_path, *edits):
    return "--assignment", copy_assignment(tmp_path / "assignment", BLANK, edits)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("grading.yaml", "      slope:", "      extra: {points: 1}\n      slope:"), "(extra): no"),
        (("grading.yaml", "      slope: {points: 1}\n", ""), "line 13: test_slope grades slope"),
        ((GRADERS, '@grades("mean")', ""), "needs @grades"),
        ((GRADERS, "(answer, keys)", "(keys)"), "must take `answer`"),
        ((GRADERS, "def test_mean", "def test_mean:"), "SyntaxError"),
        (("grading.yaml", "points: 2, f", "shares: {test_other: 1}, points: 2, f"), "test_mean"),
        (("grading.yaml", "[numpy]", "[scikit-learn]"), "such as sklearn"),
        (("grading.yaml", "seed: 0", ""), "needs a `seed`"),
    ],
)
def test_a_mismatch_is_refused_before_any_grading(tmp_path, work, edit, message):
    done = autograder("grade", work, "--out", tmp_path / "out", *edited(tmp_path, edit))
    assert done.returncode == 2
    assert message in done.stderr
    assert not (tmp_path / "out/grades.csv").exists()


@pytest.mark.parametrize(
    ("edit", "question"),
    [
        ((GRADERS, ASSERTION, "raise KeyError"), "mean"),
        ((GRADERS, ASSERTION, "raise SystemExit"), "mean"),
        ((GRADERS, ASSERTION, "return True"), "mean"),
        ((GRADERS, ASSERTION, "__import__('pytest').skip()"), "mean"),
        ((GRADERS, ASSERTION, "__import__('pytest').xfail()"), "mean"),
        ((GRADERS, ASSERTION, "__import__('os')._exit(0)"), "mean"),
        ((GRADERS, '@grades("mean")', 'import pytest\n@pytest.mark.skip\n@grades("mean")'), "mean"),
        (("reference/homework.py", "return", "assert False; return"), "mean"),
        (
            ("reference/cases/homework.py", "yield (rng.normal(size=size),)", "yield from ()"),
            "mean",
        ),
        # The reference fails its own grader, or its own key.
        ((GRADERS, ASSERTION, "assert_close(student.mean(*case), 1 + case[0].mean())"), "mean"),
        ((GRADERS, ASSERTION, "student.average(*case)"), "mean"),
        (("reference/keys.py", '"2 (x - a)"', '"3 (x - a)"'), "slope"),
        ((GRADERS, "return keys", "keys"), "slope"),
        (("reference/keys.py", "return", "assert False; return"), "slope"),
    ],
)
def test_our_fault_is_an_error_and_never_a_zero(tmp_path, work, edit, question):
    results = grade(work, tmp_path / "out", *edited(tmp_path, edit), exit_code=1)
    row = results.rows["a"]
    assert (row["status"], row["total"], row["max"], row[question]) == ("error", "", "5", "")
    assert "PROVISIONAL" in results.json("a")["output"] or question == "slope"  # Shown later.


def test_two_points_over_seven_graders_are_exactly_two(tmp_path, work):
    seven = """import pytest
@pytest.fixture
def size(): return 7
@pytest.mark.parametrize("index", range(7))
@grades("mean")
def test_mean(student, reference, case, index, size):
    assert index < size
"""
    edit = GRADERS, '@grades("mean")\ndef test_mean(student, reference, case):\n', seven
    results = grade(work, tmp_path / "out", *edited(tmp_path, edit))
    assert results.rows["a"]["mean"] == "2"
    assert results.json("a")["score"] == 3


def test_no_points_at_all(tmp_path, work):
    edits = [("grading.yaml", f"points: {points}", "points: 0") for points in (2, 1, 2)]
    rows = grade(work, tmp_path / "out", *edited(tmp_path, *edits)).rows
    assert [(row["total"], row["max"]) for row in rows.values()] == [("0", "0")] * 2


def test_extra_credit_alone_is_its_own_maximum(tmp_path, work):
    edit = "grading.yaml", "points: 2, f", "extra_credit: true, points: 2, f"
    row = grade(work, tmp_path / "out", "--only=code", *edited(tmp_path, edit)).rows["a"]
    assert (row["total"], row["max"], row["extra_credit"]) == ("2", "2", "2")


@pytest.mark.parametrize(
    "timed",
    [
        "import time\n    start = time.time(); student.mean(*case); seconds = time.time() - start",
        "student.mean(*case); seconds = student.last_call.seconds",
    ],
)
def test_a_grader_that_reads_a_clock_sees_every_student(tmp_path, timed):
    edit = GRADERS, ASSERTION, f"{timed}\n    assert seconds < 0.9"
    waits = "import time\ndef mean(x):\n while time.process_time() < 1: pass\n return x.mean()"
    work = write_class(tmp_path / "class", {"a": RIGHT, "b": {"homework.py": waits}})
    rows = grade(work, tmp_path / "out", "--jobs=1", *edited(tmp_path, edit)).rows
    assert [row["mean"] for row in rows.values()] == ["2", "0"]


def test_an_answer_that_rests_on_another_is_judged_for_each_student(tmp_path):
    edit = GRADERS, "answer.read(", "answer.other('slope.why', "
    whys = {"a": "2x - 2a", "b": "x - a"}
    work = {name: {"answers.md": f"## slope\nx\n## slope.why\n{whys[name]}"} for name in whys}
    work = write_class(tmp_path / "class", work)
    rows = grade(work, tmp_path / "out", "--jobs=1", *edited(tmp_path, edit)).rows
    assert [row["slope"] for row in rows.values()] == ["1", "0"]
