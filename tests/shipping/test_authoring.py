"""Assignments other than the bundled one, with the same engine."""

import re

import pytest

from autograder.assignment.folder import contents
from tests.support import AUTOGRADER, ROOT, autograder, grade, succeed, write_class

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
