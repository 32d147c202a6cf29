"""Runs the zip's real run_autograder. test_images.py also runs its setup.sh."""

import ast
import re
import shutil
import zipfile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from autograder.deploy.requirements import FOR_MARKING
from tests.deploy.platforms import on_gradescope, seen_at_once
from tests.support import (
    AUTOGRADER,
    IS_ROOT,
    POINTS,
    ROOT,
    SAME_EVERYWHERE,
    SOLUTION,
    evaluate_that,
    install,
    succeed,
)


@pytest.fixture(scope="module")
def bundle(open_folder):
    path = open_folder / "gradescope.zip"
    outline = succeed(AUTOGRADER, "build", "gradescope", "--out", path).stdout
    assert "known mistakes are caught" in outline
    assert "give the autograder 81 points" in outline
    assert "vc.product: 20" in outline
    with zipfile.ZipFile(path) as archive:
        (wheel,) = [name for name in archive.namelist() if name.endswith(".whl")]
        install(archive.extract(wheel, open_folder), open_folder / "venv")
        yield archive


@pytest.fixture
def submit(bundle, open_folder, request):
    def submit(files, conditions=(), **env):
        env = {"AUTOGRADER_VENV": str(open_folder / "venv")} | env
        root = open_folder / request.node.name
        return on_gradescope(bundle.filename, root, files, conditions=conditions, **env)

    return submit


def by_question(results):
    return {test["name"].split()[0].rstrip(":"): test for test in results["tests"]}


def points(results):
    return {id_: by_question(results)[id_].get("score") for id_ in POINTS}


def test_the_scripts_are_at_the_top_and_can_run(bundle):
    for name in ("setup.sh", "run_autograder"):
        assert bundle.getinfo(name).external_attr >> 16 & 0o777 == 0o755
        assert b"\r" not in bundle.read(name)
    assert all("==" in line for line in bundle.read("requirements.txt").decode().splitlines())


@pytest.mark.parametrize("name", SAME_EVERYWHERE)
def test_the_points_are_those_of_grade(submit, name):
    source, due = SAME_EVERYWHERE[name]
    results = submit({"cv.py": source})
    assert points(results) == due
    assert results["score"] == sum(due.values())
    assert "PROVISIONAL" not in results["output"]


@pytest.mark.skipif(not IS_ROOT, reason="needs root")
def test_without_landlock_the_source_and_the_results_are_still_shut(submit, open_folder, request):
    root = open_folder / request.node.name
    peek = evaluate_that(f"""
        assert os.getuid() != 0 and "TIMEOUT_SECONDS" not in os.environ
        for name in ("source/assignment/grading.yaml", "results/results.json"):
            assert not os.access({str(root)!r} + "/" + name, os.R_OK)
    """)
    results = submit({"cv.py": peek}, conditions=["no-landlock"], TIMEOUT_SECONDS="600")
    assert points(results) == POINTS


def test_written_verdicts_wait_but_reading_trouble_does_not(submit):
    answers = "## vc.plane\n3\n## vc.line\n5\n## rcd.expectation\neta/zeta\n## kernel.psd\nProof."
    results = submit({"answers.md": answers})
    tests = by_question(results)
    assert (tests["vc.plane"]["score"], tests["vc.plane"]["visibility"]) == (4, "after_published")
    assert "score" not in tests["kernel.psd"]
    assert "PROVISIONAL: 6 points" in results["output"]
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert "rcd.expectation: Could not read this" in visible[0]["output"]
    assert "vc.line: Read as 5" in visible[0]["output"]
    assert not any(test.get("score") for test in visible)


def test_a_repeated_point_does_not_tell_the_vc_dimension(bundle, open_folder):
    seen = []
    for size, distinct in enumerate(["(0,0), (0,1)", "(0,0), (0,1), (1,0)"]):
        files = {"answers.md": f"## vc.plane.points\n{distinct}, (0,0)"}
        seen.append(seen_at_once(on_gradescope(bundle.filename, open_folder / str(size), files)))
        del seen[-1]["tests"][0]["output"]  # How the points were read.
    assert seen[0] == seen[1]


def test_it_keeps_its_own_deadline(submit):
    sleepers = "".join(f"def {name}(*_): time.sleep(99)\n" for name in POINTS)
    results = submit({"cv.py": f"import time\n{sleepers}"}, TIMEOUT_SECONDS="27")
    assert "PROVISIONAL" in results["output"]
    assert points(results)["evaluate_final_model"] is None


def test_a_broken_install_leaves_no_score(submit):
    results = submit({"cv.py": SOLUTION}, AUTOGRADER_VENV="/nowhere")
    assert list(results) == ["stdout"] and "The grader failed" in results["stdout"]


def test_a_machine_that_can_grade_nothing_leaves_no_score(bundle, open_folder):
    broken = shutil.copy(bundle.filename, open_folder / "broken.zip")
    with zipfile.ZipFile(broken, "a") as archive, pytest.warns(match="Duplicate"):
        archive.writestr("assignment/reference/prepare.py", "raise MemoryError")
    assert list(on_gradescope(broken, open_folder / "broken", {"cv.py": SOLUTION})) == ["stdout"]


def test_the_pins_hold_all_that_the_engine_needs(bundle):
    pins = dict(line.split("==") for line in bundle.read("requirements.txt").decode().split())
    versions = {canonicalize_name(name): version for name, version in pins.items()}
    declared = re.search(r"(?ms)^dependencies = (\[.*?^\])", (ROOT / "pyproject.toml").read_text())
    for need in map(Requirement, ast.literal_eval(declared[1])):
        name = canonicalize_name(need.name)
        assert name not in versions if name in FOR_MARKING else versions[name] in need.specifier
