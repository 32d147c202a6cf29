"""`autograder grade`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from autograder.cli import options

if TYPE_CHECKING:
    from autograder.course.run import RunSummary

_SECONDS_PER_FRAME = 0.1


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.EXISTING, metavar="PATH...")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="results",
    show_default=True,
    metavar="DIR",
    help="The results folder. A second run into it does only what changed.",
)
@click.option(
    "--as",
    "read_as",
    type=click.Choice(["class", "student"]),
    help="What each PATH is, where it could be either.",
)
@options.only_option
@click.option("--jobs", type=click.IntRange(1, 1024), metavar="N", help="Default: one a core.")
@click.option("--roster", type=options.EXISTING_FILE, help="A sheet of everyone in the class.")
@click.option("--extensions", type=options.EXISTING_FILE, help="A sheet of personal deadlines.")
@click.option("--afresh", is_flag=True, help="Forget earlier runs, but keep what staff entered.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on this Dask cluster.")
@click.option("--allow-unconfined", is_flag=True, help="Go on where code cannot be confined.")
@options.assignment_option
def grade(
    paths: tuple[Path, ...],
    out: Path,
    read_as: Literal["class", "student"] | None,
    only: tuple[str, ...],
    jobs: int | None,
    roster: Path | None,
    extensions: Path | None,
    afresh: bool,
    scheduler: str | None,
    allow_unconfined: bool,
    root: Path | None,
) -> None:
    """Grade a file, a submission, a class or a platform's download."""
    from autograder.grading.engine import local_engine
    from autograder.sandbox.client import class_confinement, open_sandbox

    assignment = options.choose_assignment(root, only, submissions=paths)
    with ExitStack() as stack:
        if scheduler:
            from autograder.deploy.cluster import cluster_engine

            engine = cluster_engine(assignment, scheduler, allow_unconfined, _warn)
        else:
            secrets = [*paths, out, *filter(None, (roster, extensions))]
            confinement = class_confinement(allow_unconfined)
            sandbox = open_sandbox(assignment, confinement, secrets, is_for_class=True)
            engine = local_engine(assignment, stack.enter_context(sandbox), jobs)
        from autograder.course.run import RunOptions, grade_class

        chosen = RunOptions(
            roster,
            extensions,
            read_as,
            afresh,
            is_fallback=not (root or assignment.own_folder),
            on_wait=lambda: _warn(f"Waiting for another run in {out}."),
            on_progress=stack.enter_context(_progress()),
        )
        summary = grade_class(assignment, paths, out, engine, chosen)
    print_summary(summary, out)
    sys.exit(any(card.status == "error" for card in summary.cards))


def print_summary(run: "RunSummary", out: Path) -> None:
    from rich.console import Console
    from rich.text import Text

    from autograder.reports import summary
    from autograder.reports.terminal import scorecard_text

    if len(run.students) == 1:
        card = next(each for each in run.cards if each.student in run.students)
        click.echo(scorecard_text(card, run.assignment))
    console = Console()
    for part in [
        *(summary.class_summary(run.cards, run.assignment.settings.title) if run.cards[1:] else ()),
        *(summary.changes_summary(run.changes) if run.changes else ()),
        *(summary.line(warning, "yellow") for warning in run.warnings),
        *map(summary.line, run.remarks),
        *summary.ending(run.cards, run.graded, run.found, out),
    ]:
        console.print(part, soft_wrap=isinstance(part, Text))


def _warn(text: str) -> None:
    from autograder.reports.terminal import plain

    click.secho(plain(text), fg="yellow")


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """It starts no thread, as the engine forks."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("Grading")
    drawn_at = 0.0

    def show(done: int, total: int) -> None:
        nonlocal drawn_at
        bar.update(task, completed=done, total=total)
        if total > 1 and time.monotonic() > drawn_at + _SECONDS_PER_FRAME:
            bar.start()
            bar.refresh()
            drawn_at = time.monotonic()

    try:
        yield show
    finally:
        if drawn_at:
            bar.stop()
