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
    from autograder.assignment.folder import write_contents
    from autograder.grading.engine import with_own_code

    assignment = options.choose_assignment(root, only)
    if out.exists() and out.is_dir() != (target == "autolab"):
        kind = "folder" if target == "autolab" else "zip file"
        raise StaffError(f"--out must name the {kind} to write, and {out} is not one.")
    if any(map(out.resolve().is_relative_to, (assignment.package, assignment.template))):
        raise StaffError(f"{out} would be shipped by the next build. Write it somewhere else.")
    if target == "autolab" and not assignment.only:
        assignment = dataclasses.replace(assignment, only=assignment.sections_of_first_module())

    def verify_and_pack(runner: "Runner") -> tuple[bytes | dict[str, bytes], list[str]] | None:
        from autograder.grading.meanwhile import meanwhile

        with meanwhile(lambda: import_module(f"autograder.deploy.{target}").build(runner)) as built:
            return built() if is_sound(runner) else None

    if not (built := with_own_code(assignment, verify_and_pack)):
        click.echo("Nothing was built.")
        sys.exit(1)
    content, report = built
    if isinstance(content, bytes):
        write_contents({out.name: content}, out.parent)
    else:
        write_contents(content, out)
    click.echo("\n".join(["", *report, f"Wrote {out}."]))
