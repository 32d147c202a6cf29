"""Follows docs/tutorial.md from the top, in an empty folder, as a reader would."""

import re
import signal
import subprocess

from tests.marking.test_in_browser import press
from tests.reports.conftest import tab  # noqa: F401
from tests.support import AUTOGRADER, ROOT
from tests.test_docs import assert_shows, follow, steps_of

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()


def edit(folder, instruction, text):
    """The instruction ends with the file's name."""
    instruction = " ".join(instruction.split())
    path = folder / re.search(r"`([^`]+)`:$", instruction)[1]
    old = path.read_text()
    if "to the end of" in instruction:
        kept = old
    elif "the whole of" in instruction:
        kept = ""
    else:
        kept = old[: old.index(re.search(r"everything from `(.*?)` on", instruction)[1])]
    path.write_text(kept + text)


def mark(command, folder, page):
    """Presses the keys that the numbered steps name, and gives what the command printed."""
    steps = "".join(re.findall(r"(?m)^\d\. .*", TUTORIAL))
    enter, *keys = re.findall(r"`(Enter|\d)`", steps)
    with subprocess.Popen(
        [AUTOGRADER, *command.split()[1:], "--no-browser", "--port", "0"],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
    ) as app:
        try:
            printed = "".join(app.stdout.readline() for _ in range(3))
            page.goto(printed.split()[-1])
            page.keyboard.type("ta1")
            page.keyboard.press(enter)
            page.wait_for_selector(".row-link:focus")
            for key in keys:
                if key.isdigit():
                    page.wait_for_selector("[name=item]", state="attached")
                    press(page)
                page.keyboard.press(key)
                if key == "Enter":
                    page.wait_for_load_state()
                    press(page)
            page.wait_for_selector("text=Everything is marked")
        finally:
            app.send_signal(signal.SIGTERM)
            app.stdout.read()
    return printed


def test_the_tutorial_can_be_followed(tmp_path, tab):  # noqa: F811
    folder, outputs = tmp_path, []
    for prose, language, text in re.findall(r"(?ms)(.*?)^```(\w+)\n(.*?)^```", TUTORIAL):
        if language != "console":
            edit(folder, prose.strip().split("\n\n")[-1], text)
            continue
        for command, shown in steps_of(text):
            if command.startswith("cd "):
                folder /= command.removeprefix("cd ")
            elif command.startswith("autograder mark"):
                assert_shows(mark(command, folder, tab), shown)
            else:
                outputs.append(follow(command, shown, folder))
    assert (tmp_path / "class/s001/README.md").is_file()
    assert (tmp_path / "results/feedback.zip").is_file()
    # The student's page shows the tutorial's first check.
    _, check = re.findall(r"(?ms)^```text\n(.*?)^```", (ROOT / "docs/student.md").read_text())
    assert_shows(next(each for each in outputs if "FAIL" in each), check.splitlines())
