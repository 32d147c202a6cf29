"""The manual's commands and examples are run as they stand."""

import os
import re
import shutil

import pytest

from autograder.maths import Number, equal
from tests.maths.test_notation import earned
from tests.support import AUTOGRADER, ROOT, copy_assignment, run, succeed

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENV = {"PATH": f"{AUTOGRADER.parent}{os.pathsep}{os.defpath}"}


def blocks(language):
    return [
        pytest.param(code, id=f"{page.name}-{index}")
        for page in PAGES
        if page.name != "tutorial.md"  # Its steps build on each other: see test_tutorial.py.
        for index, code in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
        )
    ]


def steps_of(transcript):
    """Each command, with the lines that are shown after it."""
    steps = (each.splitlines() for each in re.split(r"(?m)^\$ ", transcript)[1:])
    return [(command, shown) for command, *shown in steps]


def follow(command, shown, folder):
    done = run("sh", "-c", f"exec 2>&1; {command}", cwd=folder, env=ENV)
    assert done.returncode == int("FAIL" in "".join(shown)), done.stdout
    assert_shows(done.stdout, shown)
    return done.stdout


def assert_shows(printed, shown):
    """The lines come in the order shown, and `...` stands for anything."""
    rest = (line.rstrip() for line in printed.splitlines())
    for line in shown:
        if line.strip() != "...":
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert any(re.fullmatch(pattern, each) for each in rest), f"{line}\n\n{printed}"


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "examples", copy_assignment(tmp_path) / "examples")
    return tmp_path


@pytest.mark.parametrize("script", blocks("sh"))
def test_commands_succeed(checkout, script):
    # Every build would verify these again. They are most of its time, and have tests of their own.
    for optional in ("mistakes", "variants"):
        shutil.rmtree(checkout / "reference" / optional)
    succeed("sh", "-ec", script, cwd=checkout, env=ENV)


@pytest.mark.parametrize("transcript", blocks("console"))
def test_shown_output_is_real(checkout, transcript):
    for command, shown in steps_of(transcript):
        follow(command, shown, checkout)


@pytest.mark.parametrize("code", blocks("python"))
def test_examples_run(code):
    exec(code, {})


def test_the_architecture_names_real_files():
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text())
    assert paths
    assert [
        p for p in paths if not ((ROOT / p).exists() or (ROOT / "autograder" / p).exists())
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings
            ]


def test_the_answers_that_are_shown_being_judged_get_those_marks():
    rows = re.findall(
        r"(?m)^\| `(.*)` \| (full marks|0|staff) \|", (ROOT / "docs/judging.md").read_text()
    )
    form, names = Number(prompt="What is the variance?"), {"full marks": "full", "0": "zero"}
    assert len(rows) == 5
    assert [earned(form, "4", equal, text) for text, _ in rows] == [
        names.get(mark, mark) for _, mark in rows
    ]
