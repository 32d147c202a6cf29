"""Autolab: the files to upload, and one job under its driver.

There, student code shares our user, and the student is shown all that the job prints.
"""

import os
import shlex
import shutil
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from autograder.assignment.folder import Assignment, write_contents
from autograder.deploy.bundle import (
    bundled_assignment,
    discard_foreign_recording,
    left_off_the_leaderboard,
)
from autograder.errors import StaffError
from autograder.grading.engine import whole, with_runner
from autograder.model import Result, Scorecard, shown
from autograder.reports.autolab import column_specification, job_output, no_scores_line
from autograder.reports.visibility import is_withheld, leaderboard_columns
from autograder.sandbox.client import job_confinement, open_sandbox

if TYPE_CHECKING:
    from autograder.grading.runner import Runner

SECONDS = 150  # Autolab's default limit is 180.


def build(runner: "Runner") -> tuple[dict[str, bytes], list[str]]:
    """The folder's files, and the lines of a report."""
    from autograder.deploy.archives import as_tar, engine_package, stock_file
    from autograder.deploy.requirements import platform_requirements

    assignment = runner.assignment
    payload = {
        **engine_package("autograde/"),
        **bundled_assignment(runner, "autograde/assignment/"),
    }
    no_scores = shlex.quote(no_scores_line(assignment)).replace("$", "$$").encode()
    files = {
        "autograde-Makefile": stock_file("autograde-Makefile").replace(b"@NO_SCORES@", no_scores),
        "autograde.tar": as_tar(payload),
        "image-requirements.txt": platform_requirements(assignment),
    }
    return files, _instructions(assignment)


def _instructions(assignment: Assignment) -> list[str]:
    questions = assignment.questions
    report = [
        "Upload autograde-Makefile and autograde.tar, and set the handin filename to "
        f"{handin_name(assignment)}.",
        "The course's image needs make, tar, timeout, and a python3 of 3.10 or later, owned by "
        "root, that has the packages of image-requirements.txt.",
        "Add these problems, with these names and maximum scores:",
        *(f"  {id_}: {shown(each.points)}" for id_, each in questions.items()),
    ]
    if others := [name for name in assignment.settings.sections if name not in assignment.sections]:
        report.append(f"These sections are left out: {', '.join(others)}. Choose them with --only.")
    if withheld := [id_ for id_ in questions if is_withheld(questions[id_], assignment.settings)]:
        report += [
            f"Autolab shows scores at once, so these are left unscored: {', '.join(withheld)}.",
            "When they are due, download the submissions, run `autograder grade` on them, and "
            "import the file that `autograder export --to autolab` writes.",
        ]
    if leaderboard_columns(assignment):
        report += ["Add a scoreboard, with these columns:", f"  {column_specification(assignment)}"]
    if "torch" in assignment.settings.packages:
        report.append(
            "For PyTorch's CPU build, make the image with "
            "`uv pip install --torch-backend=cpu -r image-requirements.txt`."
        )
    return report + left_off_the_leaderboard(assignment)


def handin_name(assignment: Assignment) -> str:
    """Autolab takes one file, and no folder. A notebook may hold the written answers too."""
    files = [name for name in assignment.expected_files if (assignment.template / name).exists()]
    files = files if files and files[0].endswith(".ipynb") else list(assignment.expected_files)
    return PurePosixPath(files[0]).name if len(files) == 1 else "handin.zip"


def run(folder: str) -> str:
    """Returns the text for standard output, from whose last line Autolab takes the scores."""
    job_folder = Path(folder).resolve()
    assignment = Assignment.load(job_folder / "autograde" / "assignment")
    try:
        with _silenced() as log:
            result = _grade(assignment, job_folder, log)
    except Exception as error:
        from autograder.grading.outcomes import our_fault

        # Any other message might quote the staff's code.
        is_about_setup = isinstance(error, (StaffError, ImportError, OSError))
        cause = f"The grader failed: {error if is_about_setup else type(error).__name__}"
        result = Result(dict.fromkeys(assignment.questions, our_fault(error)), (cause,))
    return job_output(Scorecard.of(result, assignment.questions), assignment)


@contextmanager
def _silenced() -> Iterator[list[int]]:
    """Drops what a key or the reference prints. Yields the descriptors that still reach the log."""
    log = {number: os.dup(number) for number in (1, 2)}
    with open(os.devnull, "wb") as nowhere:
        for number in log:
            os.dup2(nowhere.fileno(), number)
    try:
        yield list(log.values())
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        for number, saved in log.items():
            os.dup2(saved, number)
            os.close(saved)


def _grade(assignment: Assignment, job_folder: Path, log: Sequence[int]) -> Result:
    from autograder.intake import read_submission

    deadline = time.monotonic() + SECONDS
    confinement = job_confinement()
    tar = job_folder / "autograde.tar"
    handin = job_folder / handin_name(assignment)
    if not handin.exists():  # Autolab renames whatever was handed in, so this is not the student.
        raise StaffError(f"Autolab's handin filename must be set to {handin.name}.")
    job = whole(assignment, read_submission(handin, assignment))

    def grade(runner: "Runner") -> Result:
        if confinement != "shared":
            return runner.grade(job)
        _load_staff_code(runner)
        shutil.rmtree(assignment.root)
        tar.unlink()
        with _sealed(job_folder, log):
            result = runner.grade(job)
        (assignment.package / "graders").mkdir(parents=True)  # pytest goes back there at its end.
        return result

    with open_sandbox(assignment, confinement, [tar]) as sandbox:
        discard_foreign_recording(assignment)
        return with_runner(assignment, sandbox, grade, deadline=deadline)


def _load_staff_code(runner: "Runner") -> None:
    from autograder.intake.answers import traces_in

    assignment = runner.assignment
    traces_in(assignment)  # It reads the template, once.
    # The reference still opens the provided data, which is no secret.
    runner.modules.data_folder = assignment.root.with_name("data")
    runner.modules.data_folder.mkdir()
    write_contents(assignment.provided_data, runner.modules.data_folder)
    runner.load_everything()


@contextmanager
def _sealed(job_folder: Path, log: Sequence[int]) -> Iterator[None]:
    """Makes the log, the engine and the folders above them read-only. No child can undo that."""
    from autograder.sandbox.confinement import kernel

    kernel.prctl(kernel.PR_SET_DUMPABLE, 0)
    path = Path(os.readlink(f"/proc/self/fd/{log[0]}"))
    around_log = path.parents if path.is_absolute() else []
    targets: list[int | Path] = [*log, job_folder, *job_folder.rglob("*"), *job_folder.parents]
    with ExitStack() as unseal:
        for target in (*targets, *around_log):
            status = os.stat(target)
            if status.st_uid == os.geteuid():
                os.chmod(target, stat.S_IMODE(status.st_mode) & ~0o222)
                unseal.callback(os.chmod, target, stat.S_IMODE(status.st_mode))
        yield
