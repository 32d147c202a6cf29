import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options

if TYPE_CHECKING:
    from autograder.grading.runner import Runner


@click.command()
@options.only_option
@options.assignment_option
def verify(only: tuple[str, ...], root: Path | None) -> None:
    """Grade the graders.

    The reference and valid variants must score full, the template zero, and each known mistake must
    be caught and named.
    """
    from autograder.grading.engine import with_own_code

    sys.exit(not with_own_code(options.choose_assignment(root, only), is_sound))


def is_sound(runner: "Runner") -> bool:
    """Verifies its assignment, and prints the findings."""
    from autograder.assignment.rubric import read_rubric
    from autograder.grading.verify import verify_assignment
    from autograder.model import rounded, shown

    for id_, question in runner.assignment.questions.items():
        earnable = read_rubric(question.rubric, question.points).earnable
        if earnable and rounded(earnable) < rounded(question.points):
            most = f"{shown(earnable)} of its {shown(question.points)} points"
            _say_finding(None, f"{id_}: its rubric's items add up to only {most}.")
    return verify_assignment(runner, _say_finding)


def _say_finding(is_good: bool | None, text: str) -> None:
    labels = {True: ("ok  ", "green"), False: ("FAIL", "red"), None: ("note", "yellow")}
    label = click.style(*labels[is_good])
    click.echo(f"{label} {text}")
