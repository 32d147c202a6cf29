"""Runs the real command, and makes submissions and assignments for it."""

import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from textwrap import dedent

ROOT = Path(__file__).resolve().parents[1]
AUTOGRADER = Path(sys.executable).with_name("autograder")
SOLUTION = (ROOT / "reference/cv.py").read_text()
POINTS = {
    "get_fold": 2,
    "evaluate": 3,
    "evaluate_alpha_by_cv": 5,
    "evaluate_alphas_by_cv": 2,
    "evaluate_final_model": 8,
}
# The real `build`, which verifies the reference alone. Another test verifies the same assignment.
_FIRST_PROBE = """
from autograder.__main__ import main
from autograder.grading import probes
every, probes.all_probes = probes.all_probes, lambda reference: [next(every(reference))]
main()
"""
QUICK_BUILD = sys.executable, "-c", _FIRST_PROBE, "build"
IS_ROOT = os.geteuid() == 0


def run(*command, cwd=ROOT, env=None, **options):
    return subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=600,
        **options,
    )


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def autograder(*args, **options):
    return run(AUTOGRADER, *args, **options)


def under(*conditions):
    """A command prefix for a machine with any of the conditions of conditions.py."""
    return [sys.executable, ROOT / "tests/conditions.py", ",".join(conditions)]


def solution_with(code):
    return f"{SOLUTION}\n{dedent(code)}"


def evaluate_that(body):
    """A right cv.py, but for an `evaluate` that runs `body` first."""
    lines = "".join(f"    {line}\n" for line in dedent(body).strip().splitlines())
    return solution_with(
        "import os, sys, time\nright = evaluate\n"
        f"def evaluate(X_train, X_test, y_train, y_test, alpha):\n{lines}"
        "    return right(X_train, X_test, y_train, y_test, alpha)\n"
    )


def without(*functions):
    return {name: 0 if name in functions else points for name, points in POINTS.items()}


# The same files go to `grade`, the handout, Gradescope and Autolab, and must get these points.
SAME_EVERYWHERE = {
    "right": (SOLUTION, without()),
    "wrong": (SOLUTION.replace("np.argmin", "np.argmax"), without("evaluate_alphas_by_cv")),
    "broken": (SOLUTION.replace("is_test = np", "is_test = = np"), without("get_fold")),
    "hog": (evaluate_that("kept = [bytearray(2**20) for _ in range(2000)]"), without("evaluate")),
}


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_class(folder, submissions):
    """A submission is a dict of files, or just the source of cv.py."""
    for student, files in submissions.items():
        write(folder / student, files if isinstance(files, dict) else {"cv.py": files})
    return folder


def copy_assignment(folder, source=ROOT, edits=()):
    """Each edit is a file, a text in it, and what to put in its place."""
    for name in ("reference", "student_template"):
        shutil.copytree(source / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(source / "grading.yaml", folder)
    for name, old, new in edits:
        text = (folder / name).read_text()
        assert old in text
        (folder / name).write_text(text.replace(old, new, 1))
    return folder


class Results:
    def __init__(self, folder):
        self.folder = folder
        with (folder / "grades.csv").open(encoding="utf-8-sig") as file:
            self.rows = {row["student"]: row for row in csv.DictReader(file)}

    def points(self, student, questions=POINTS):
        row = self.rows[student]
        return {id_: float(row[id_]) if row[id_] else None for id_ in questions}

    def json(self, student):
        return json.loads((self.folder / "students" / student / "results.json").read_text())

    def feedback(self, student, question):
        tests = self.json(student)["tests"]
        return next(test["output"] for test in tests if test["name"].split()[0] == question)

    def seen_by(self, student):
        """Everything that is sent to the student."""
        page = (self.folder / "students" / student / "feedback.html").read_text()
        results = self.json(student)
        return "\n".join([results["output"], *(test["output"] for test in results["tests"]), page])


def grade(paths, out, *options, exit_code=0, command=(AUTOGRADER,), **kwargs):
    done = run(*command, "grade", paths, "--out", out, *options, **kwargs)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return Results(out)


def install(what, folder):
    """A new environment with `what` in it. It borrows our libraries, but not our autograder."""
    succeed(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install"]
    succeed(*pip, "--no-deps", "--no-build-isolation", "--ignore-installed", what)
    return folder / "bin"


def processes_using(marker):
    """Those of our own processes whose working folder is under `marker`."""
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link.parent.name] if os.readlink(link).startswith(str(marker)) else []
        except OSError:
            continue
    return found
