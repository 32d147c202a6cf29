import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options

if TYPE_CHECKING:
    from autograder.grading.self_check import Checker


@click.command()
@click.argument("work", default=".", type=options.EXISTING, metavar="[PATH]")
@options.only_option
@click.option("--watch", is_flag=True, help="Check again on each save, until Ctrl-C.")
@options.assignment_option
def check(work: Path, only: tuple[str, ...], watch: bool, root: Path | None) -> None:
    """Check your own work on the public cases. Exits with 1 while any of it fails."""
    from autograder.assignment.trust import handout_around
    from autograder.grading.self_check import with_checker

    assignment = options.choose_assignment(root or handout_around(work), only, for_staff=False)

    if work == Path() and Path.cwd().is_relative_to(assignment.root) and assignment.is_handout:
        work = assignment.root  # It may have been run in a package's folder.

    def show(checker: "Checker") -> bool:
        from autograder.reports.terminal import needs_work, self_check_text

        card = checker(work)
        click.echo(self_check_text(card, assignment))
        return any(map(needs_work, card.scores))

    def show_on_each_save(checker: "Checker") -> bool:
        from autograder.grading.self_check import saves

        fails = True
        with suppress(KeyboardInterrupt):
            for _ in saves(work):
                click.clear()
                fails = show(checker)
                click.echo("Watching for changes. Press Ctrl-C to stop.")
        return fails

    sys.exit(with_checker(assignment, show_on_each_save if watch else show))
