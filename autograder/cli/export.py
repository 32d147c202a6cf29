"""`autograder export`."""

from pathlib import Path

import click


@click.command()
@click.argument(
    "folders", metavar="DIR...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "--to",
    required=True,
    type=click.Choice(["canvas", "moodle", "brightspace", "autolab", "csv", "feedback"]),
    help="A platform's gradebook, a plain CSV file, or a zip of the students' feedback pages.",
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file to write. Default: standard output, or DIR/feedback.zip for feedback.",
)
@click.option(
    "--drop-lowest",
    metavar="N",
    type=click.IntRange(min=0),
    default=0,
    help="Drop each student's N lowest homeworks, by share of the maximum.",
)
@click.option(
    "--roster",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The platform's gradebook, freshly downloaded, for its ids, columns and grades.",
)
@click.option(
    "--column",
    "columns",
    metavar="TITLE",
    multiple=True,
    help="The column's title, once for each DIR. Default: the assignment's title.",
)
@click.option(
    "--problems",
    metavar="NAMES",
    default="",
    help="For Autolab: its problems, with commas, in the order of its import page.",
)
@click.option("--scale", is_flag=True, help="Convert totals to the gradebook's own maximum.")
def export(
    folders: tuple[Path, ...],
    to: str,
    out: Path | None,
    drop_lowest: int,
    roster: Path | None,
    columns: tuple[str, ...],
    problems: str,
    scale: bool,
) -> None:
    """Write a gradebook file, or the feedback to return, from results folders.

    It takes the marks as they are now. No grade is posted for work that still waits for staff.
    """
    from autograder.reports.terminal import plain

    def on_wait() -> None:
        click.echo("Waiting for a run of `grade` to finish.", err=True)

    if to == "feedback":
        from autograder.course.hand_back import export_feedback

        if folders[1:] or drop_lowest or roster or columns or problems or scale:
            raise click.UsageError("--to feedback takes one DIR, and no other option but --out.")
        notes = export_feedback(folders[0], out or folders[0] / "feedback.zip", on_wait)
    else:
        from autograder.course.export import export as write_gradebook

        content, notes = write_gradebook(
            folders, to, out, drop_lowest, roster, columns, problems, scale, on_wait
        )
        if out is None:
            click.echo(content, nl=False)
    for note in notes:
        click.echo(plain(note), err=True)
