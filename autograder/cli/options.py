"""What several commands take, and how they choose their assignment."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.errors import StaffError

if TYPE_CHECKING:
    from autograder.assignment.folder import Assignment

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

assignment_option = click.option(
    "--assignment",
    "root",
    type=EXISTING_FOLDER,
    metavar="DIR",
    help="Default: the current folder if it has a grading.yaml, else the bundled assignment.",
)
only_option = click.option(
    "--only", multiple=True, metavar="SECTION", help="Just this section. May be repeated."
)


def choose_assignment(
    root: Path | None,
    only: Sequence[str],
    *,
    for_staff: bool = True,
    submissions: Sequence[Path] = (),
) -> "Assignment":
    from autograder.assignment.folder import Assignment
    from autograder.assignment.trust import default_root, mark_as_own

    assignment = Assignment.load(root or default_root(submissions), only)
    if root and submissions and assignment.root == Path.cwd():
        mark_as_own(root)
    if for_staff and assignment.is_handout:
        raise StaffError(
            f"{assignment.root} is a handout, and this command needs the staff's assignment. "
            "To check your own work, run `autograder check`."
        )
    click.echo(f"Assignment: {assignment.settings.title} ({assignment.root})", err=True)
    return assignment
