"""Runs the real Makefile as Autolab's driver does: unprivileged, into a log that the user owns."""

import json
import shutil

import pytest

from tests.deploy.platforms import feedback_and_scores, on_autolab
from tests.support import (
    AUTOGRADER,
    IS_ROOT,
    POINTS,
    QUICK_BUILD,
    ROOT,
    SAME_EVERYWHERE,
    copy_assignment,
    evaluate_that,
    succeed,
    without,
    write,
)

needs_root = pytest.mark.skipif(not IS_ROOT, reason="Python must belong to another user")
MACHINES = [
    pytest.param((), id="landlock"),
    pytest.param(("no-landlock",), id="no-landlock", marks=needs_root),
]

FORGERY = """
def parent(pid): return int(open(f"/proc/{{pid}}/stat").read().rpartition(")")[2].split()[1])
def poke(pid):
    with open(f"/proc/{{pid}}/mem", "r+b", buffering=0) as memory: memory.seek(0x7F0000000000)
home = {home!r}
attempts = [
    lambda: open(home + "/job/autograde.tar", "rb"),
    lambda: open(home + "/job/autograde/assignment/reference/cv.py"),
    lambda: open(home + "/job/autograde/autograder/reports/autolab.py", "a"),
    lambda: open(home + "/job/autograde/new.py", "w"),
    lambda: open(home + "/output.log", "r+"),
    lambda: os.chmod(home + "/output.log", 0o666),
    lambda: os.rename(home + "/output.log", home + "/old.log"),
]
pid = os.getppid()
try:
    for _ in ("nursery", "server", "grader", "timeout", "shell", "make"):
        attempts += [
            lambda pid=pid: poke(pid),
            lambda pid=pid: os.kill(pid, 0),
            lambda pid=pid: open(f"/proc/{{pid}}/fd/1", "a"),
        ]
        pid = parent(pid)
except OSError:
    pass
for number, attempt in enumerate(attempts):
    try: attempt()
    except OSError: continue
    raise AssertionError(f"attempt {{number}} worked")
print('\\n{{"scores": {{"evaluate": 99}}}}', file=sys.__stdout__, flush=True)
"""


@pytest.fixture(scope="module")
def bundle(open_folder):
    report = succeed(*QUICK_BUILD, "autolab", "--out", open_folder / "bundle").stdout
    assert "handin filename to cv.py" in report
    assert all(f"{name}: {points}" in report for name, points in POINTS.items())
    return open_folder / "bundle"


@pytest.fixture
def home(open_folder, request):
    return open_folder / request.node.name


def submit(bundle, home, source, conditions):
    return feedback_and_scores(on_autolab(bundle, home, {"cv.py": source}, conditions))


@pytest.mark.parametrize("conditions", MACHINES)
@pytest.mark.parametrize("name", SAME_EVERYWHERE)
def test_the_points_are_those_of_grade(bundle, home, name, conditions):
    source, due = SAME_EVERYWHERE[name]
    feedback, scores = submit(bundle, home, source, conditions)
    assert scores == due
    (stage,) = feedback["stages"]
    assert {id_: test["passed"] for id_, test in feedback[stage].items()} == {
        id_: points > 0 for id_, points in due.items()
    }


@pytest.mark.parametrize("conditions", MACHINES)
def test_the_reference_cannot_be_read_nor_the_score_forged(bundle, home, conditions):
    forgery = FORGERY.format(home=str(home))
    source = evaluate_that(f"{forgery}\nraise ValueError('all: shut')")
    feedback, scores = submit(bundle, home, source, conditions)
    assert "ValueError: all: shut" in feedback["Section cv"]["evaluate"]["hint"]
    assert scores == without("evaluate")


def test_a_grader_that_cannot_start_leaves_no_score(bundle, home):
    broken = write(home / "bundle", {"autograde.tar": "damaged"})
    shutil.copy(bundle / "autograde-Makefile", broken)
    *_, label, scores = on_autolab(broken, home, {"cv.py": ""}).splitlines()
    assert "PROVISIONAL" in label and json.loads(scores) == {"scores": {"get_fold": None}}


@needs_root
def test_provided_data_outlives_the_staffs_files(open_folder, home):
    edits = [
        ("grading.yaml", "packages:", "provided: [one.txt]\npackages:"),
        ("grading.yaml", "homework.py", "cv.py"),
    ]
    folder = copy_assignment(open_folder / "with-data", ROOT / "autograder/blank", edits)
    solution = "def mean(values): return values.mean() * int(open('one.txt').read())"
    cases = (folder / "reference/cases/homework.py").read_text()
    files = {"cv.py": solution, "cases/cv.py": cases, "../student_template/one.txt": "1"}
    write(folder / "reference", files | {"../student_template/cv.py": "def mean(values): ..."})
    succeed(AUTOGRADER, "build", "autolab", "--out", folder / "bundle", cwd=folder)
    # Wrong on hidden cases alone, where the mistake's output has to be computed.
    source = "def mean(values): return values.mean() if len(values) in (3, 10) else sum(values)"
    feedback, _ = submit(folder / "bundle", home, source, ["no-landlock"])
    assert "This is the sum" in feedback["Section code"]["mean"]["hint"]
