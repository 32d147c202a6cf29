import sys
from pathlib import Path

import click

from autograder.cli import options


@click.command()
@options.only_option
@options.assignment_option
def verify(only: tuple[str, ...], root: Path | None) -> None:
    """Grade the graders.

    The reference and valid variants must score full, the template zero, and each known mistake must
    be caught and named.
    """
    from autograder.grading.verify import verify_assignment

    sys.exit(not verify_assignment(options.choose_assignment(root, only), say_finding))


def say_finding(is_good: bool | None, text: str) -> None:
    labels = {True: ("ok  ", "green"), False: ("FAIL", "red"), None: ("note", "yellow")}
    label = click.style(*labels[is_good])
    click.echo(f"{label} {text}")
