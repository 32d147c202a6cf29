"""Gathers the commands, and turns what they raise into an exit code."""

import click

from autograder.cli.build import build
from autograder.cli.check import check
from autograder.cli.export import export
from autograder.cli.grade import grade
from autograder.cli.init import init
from autograder.cli.mark import mark
from autograder.cli.verify import verify


@click.group(
    commands=[grade, mark, check, verify, build, export, init],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="ml-autograder")
def cli() -> None:
    """Grade machine-learning homework: code and typed mathematics."""


def exit_code() -> int:
    try:
        return int(cli(prog_name="autograder", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Stopped.", err=True)
        return 130
    except SystemExit as done:
        return int(done.code or 0)
