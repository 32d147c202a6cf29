import dataclasses
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.cli.verify import is_sound
from autograder.errors import StaffError

if TYPE_CHECKING:
    from autograder.grading.runner import Runner


@click.command()
@click.argument("target", type=click.Choice(["handout", "gradescope", "autolab"]))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    help="The zip to write; for autolab, the folder.",
)
@options.only_option
@options.assignment_option
def build(target: str, out: Path, only: tuple[str, ...], root: Path | None) -> None:
    """Verify, then write the handout or a platform's bundle.

    Autolab takes one file, so without --only its bundle grades the first file of code.
    """
    assignment = options.choose_assignment(root, only)
    if out.exists() and out.is_dir() != (target == "autolab"):
        kind = "folder" if target == "autolab" else "zip file"
        raise StaffError(f"--out must name the {kind} to write, and {out} is not one.")
    if any(map(out.resolve().is_relative_to, (assignment.package, assignment.template))):
        raise StaffError(f"{out} would be shipped by the next build. Write it somewhere else.")
    if target == "autolab" and not assignment.only:
        assignment = dataclasses.replace(assignment, only=assignment.sections_of_first_module())

    def write(runner: "Runner") -> None:
        out.parent.mkdir(parents=True, exist_ok=True)
        report = import_module(f"autograder.deploy.{target}").build(runner, out)
        click.echo("\n".join(["", *report, f"Wrote {out}."]))

    if not is_sound(assignment, then=write):
        click.echo("Nothing was built.")
        sys.exit(1)
