import sys
from pathlib import Path

import click

from autograder.commands import options


@click.command()
@options.only_option
@options.assignment_option
def verify(only: tuple[str, ...], root: Path | None) -> None:
    """Grade the graders, on the reference, the template, variants and known mistakes."""
    from autograder.verification.run import verify_assignment

    sys.exit(not verify_assignment(options.choose_assignment(root, only)))
