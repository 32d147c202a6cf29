"""Assignments other than the bundled one, with the same engine."""

import re
import zipfile

import pytest

from autograder.assignment.folder import contents
from autograder.grading.recording import RECORDING_FILE, Recording
from tests.support import (
    AUTOGRADER,
    ROOT,
    autograder,
    copy_assignment,
    grade,
    succeed,
    write,
    write_class,
)

EXAMPLE = ROOT / "examples/entropy"


def test_the_second_example_is_short():
    assert sum(content.count(b"\n") for content in contents(EXAMPLE).values()) < 100


@pytest.mark.parametrize("target", ["handout", "gradescope", "autolab"])
def test_the_second_example_verifies_and_builds(tmp_path, target):
    done = succeed(AUTOGRADER, "build", target, "--out", tmp_path / "out", cwd=EXAMPLE)
    assert "named: 1 of 1" in done.stdout
    assert (tmp_path / "out").exists()


def test_the_second_example_grades(tmp_path):
    solution = (EXAMPLE / "reference/information.py").read_text()
    submissions = {
        "a": {"information.py": solution, "answers.md": "## coin\np ln(1/p) + (1-p) ln(1/(1-p))"},
        "b": {"information.py": solution.replace("log2", "log"), "answers.md": "## coin\n-p ln p"},
    }
    results = grade(write_class(tmp_path / "class", submissions), tmp_path / "out", cwd=EXAMPLE)
    assert [row["total"] for row in results.rows.values()] == ["10", "4"]
    assert "This is in nats" in results.seen_by("b")
    assert "Tails count too" in results.seen_by("b")

    elsewhere = autograder("grade", tmp_path / "class", "--out", tmp_path / "out", cwd=tmp_path)
    assert elsewhere.returncode == 2
    assert f"graded with the assignment in {EXAMPLE}" in elsewhere.stderr


def test_a_build_notes_a_short_rubric_and_the_sections_that_it_leaves_out(tmp_path):
    succeed(AUTOGRADER, "init", tmp_path / "hw", "--blank")
    settings = tmp_path / "hw/grading.yaml"
    settings.write_text(settings.read_text().replace("rubric: Expands", "rubric: 1 if it expands"))
    done = succeed(AUTOGRADER, "build", "autolab", "--out", tmp_path / "out", cwd=tmp_path / "hw")
    assert "These sections are left out: written." in done.stdout
    done = succeed(AUTOGRADER, "verify", cwd=tmp_path / "hw")
    assert "note slope.why: its rubric's items add up to only 1 of its 2 points." in done.stdout


def test_the_written_example_verifies():
    done = succeed(AUTOGRADER, "verify", cwd=ROOT / "examples/classifiers")
    assert "ok   the reference scores full: 1 of 1" in done.stdout


def test_a_command_gives_its_help():
    assert "--roster" in succeed(AUTOGRADER, "grade", "-h").stdout


def test_init_gives_a_fresh_seed_and_overwrites_nothing(tmp_path):
    seeds = set()
    for name, options in (("a", []), ("b", []), ("blank", ["--blank"])):
        succeed(AUTOGRADER, "init", tmp_path / name, *options)
        seeds.add(re.search(r"seed: (\d+)", (tmp_path / name / "grading.yaml").read_text())[1])
    assert len(seeds) == 3
    assert contents(tmp_path / "a/reference") == contents(ROOT / "reference")
    assert autograder("init", tmp_path / "a", "--blank").returncode == 2
    assert (
        "reference scores full: 1 of 1"
        in succeed(AUTOGRADER, "verify", cwd=tmp_path / "blank").stdout
    )


def test_dicts_objects_data_files_and_graders_without_cases(tmp_path):
    solution = """
def mean(values): return sum(values) / len(values)
def height(curve): return {"at": "rain.csv", "value": curve(float(open("rain.csv").read()))}
def twice(curve): return 2 * height(curve)["value"]
"""
    graders = """
@grades("mean")
def test_simple(*, student): assert_close(student.mean([1.0, 2.0]), 1.5)
@grades("height")
def test_height(student, reference, case):
    assert_close(student.height(*case), reference.height(*case))
@grades("twice")
def test_twice(student, reference, case): assert_close(student.twice(*case), reference.twice(*case))
@grades("slope")
def test_slope(answer, keys): return keys.slope(answer.read(Expression(Symbols(real="x, a"))))
"""
    cases = (
        "import numpy as np\nheight = twice = lambda rng, _: [(np.poly1d(rng.normal(size=3)),)]\n"
    )
    questions = """      height: {points: 1, file: homework.py}
      twice: {points: 1, file: homework.py, depends_on: [height]}
  written:"""
    edits = [
        ("grading.yaml", "  written:", questions),
        ("grading.yaml", "packages:", "provided: [rain.csv]\npackages:"),
        ("reference/cases/homework.py", "def mean", f"{cases}def mean"),
        ("reference/graders/test_homework.py", "return keys.slope(formula)", f"pass\n{graders}"),
    ]
    home = copy_assignment(tmp_path / "assignment", ROOT / "autograder/blank", edits)
    write(home, {"reference/homework.py": solution, "student_template/rain.csv": "1.5"})
    succeed(AUTOGRADER, "build", "handout", "--out", tmp_path / "handout.zip", cwd=home)
    submissions = {
        "a": {"homework.py": solution.replace('"at"', '"from"').replace("curve(f", "(f")},
        "b": {"homework.py": solution},
    }
    results = grade(write_class(tmp_path / "class", submissions), tmp_path / "out", cwd=home)
    assert results.points("a", ["mean", "height", "twice"]) == {"mean": 2, "height": 0, "twice": 1}


def test_verify_notices_a_grader_that_asserts_nothing(tmp_path):
    edit = "reference/graders/test_homework.py", "assert_close(student", "(student"
    done = autograder("verify", cwd=copy_assignment(tmp_path, ROOT / "autograder/blank", [edit]))
    assert done.returncode == 1
    assert "returning None: mean should get less" in done.stdout


def test_a_build_that_fails_to_verify_leaves_nothing(tmp_path):
    edit = "reference/graders/test_homework.py", "assert_close(student", "(student"
    root, out = copy_assignment(tmp_path, ROOT / "autograder/blank", [edit]), tmp_path / "new/a.zip"
    (scratch := tmp_path / "scratch").mkdir()
    done = autograder("build", "handout", "--out", out, cwd=root, env={"TMPDIR": str(scratch)})
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "Nothing was built.")
    assert "Traceback" not in done.stderr
    assert not out.parent.exists()
    assert not list(scratch.glob("tmp*"))


def test_verify_names_a_function_that_the_solution_lacks(tmp_path):
    edit = "reference/homework.py", "def mean", "def average"
    done = autograder("verify", cwd=copy_assignment(tmp_path, ROOT / "autograder/blank", [edit]))
    assert "mean has no solution. Write one in reference/homework.py." in done.stdout


def test_a_grader_may_call_or_loop_over_what_should_be_an_object(tmp_path):
    check = "made = student.mean(*case); student.__name__; assert [*made()] == [made.__name__]"
    edits = [
        (
            "reference/homework.py",
            "def mean",
            "def mean(_): return mean2\ndef mean2(): return ['mean2']\ndef old",
        ),
        ("reference/graders/test_homework.py", "assert_close(student.mean", f"{check}  # "),
    ]
    home = copy_assignment(tmp_path, ROOT / "autograder/blank", edits)
    assert "ok   junk is marked wrong" in autograder("verify", "--only=code", cwd=home).stdout


def test_verify_names_a_function_that_the_template_lacks(tmp_path):
    edit = "student_template/homework.py", "def mean", "def meen"
    done = autograder("verify", cwd=copy_assignment(tmp_path, ROOT / "autograder/blank", [edit]))
    assert done.returncode == 0
    assert "note student_template/homework.py has no stub for mean" in done.stdout


def test_verify_names_the_file_that_lacks_a_part_of_a_question(tmp_path):
    edit = "reference/cases/homework.py", "def mean", "def average"
    home = copy_assignment(tmp_path, ROOT / "autograder/blank", [edit])
    write(home, {"reference/answers.md": "## slope\nAnswer: 2(x - a)\n"})
    printed = autograder("verify", cwd=home).stdout
    assert "slope.why has no solution. Write one in reference/answers.md." in printed
    assert "reference/cases/homework.py needs a function mean(rng, hidden)" in printed


def test_a_form_knows_its_prompt_from_the_template(tmp_path):
    edit = "student_template/answers.md", "respect to x.", "respect to x, to get the steepness."
    home = copy_assignment(tmp_path / "home", ROOT / "autograder/blank", [edit])
    texts = {word: f"## slope\nAnswer: The {word} is 2(x - a)." for word in ("steepness", "glow")}
    work = write_class(tmp_path / "class", {word: {"answers.md": texts[word]} for word in texts})
    rows = grade(work, tmp_path / "out", "--assignment", home).rows
    assert (rows["steepness"]["slope"], rows["glow"]["slope"]) == ("1", "")


@pytest.mark.parametrize(("count", "shown"), [(1, 0), (3, 1), (4, 2)])
def test_the_results_of_fixed_cases_cannot_be_typed_in(tmp_path, count, shown):
    cases = [[size + 0.5] * size for size in range(1, count + 1)]
    home = copy_assignment(tmp_path / "home", ROOT / "autograder/blank")
    maker = f"import numpy as np\ndef mean(rng, hidden): return [(np.array(e),) for e in {cases}]"
    write(
        home, {"reference/cases/homework.py": maker, "reference/mistakes/mean.py": "MISTAKES = {}"}
    )

    def build_and_type_in(name):
        out = tmp_path / f"{name}.zip"
        said = succeed(AUTOGRADER, "build", "handout", "--out", out, "--only=code", cwd=home).stdout
        with zipfile.ZipFile(out) as handout:
            (path,) = (each for each in handout.namelist() if each.endswith(RECORDING_FILE))
            (public,) = Recording.loads(handout.read(path)).cases.values()
        typed = {len(x): float(x.mean()) for (x,) in public}
        work = {
            "typed": f"def mean(x): return {typed}[len(x)]",
            "right": "mean = lambda x: x.mean()",
        }
        files = {student: {"homework.py": code} for student, code in work.items()}
        options = "--assignment", home, "--only=code"
        rows = grade(write_class(tmp_path / name, files), tmp_path / f"{name}-out", *options).rows
        return "not shown" in said, len(public), rows["typed"]["mean"], rows["right"]["mean"]

    assert build_and_type_in("default") == (True, shown, "0", "2")
    graders = home / "reference/graders/test_homework.py"
    graders.write_text(graders.read_text().replace('@grades("mean"', '@grades("mean", public=True'))
    assert build_and_type_in("public") == (False, count, "2", "2")
