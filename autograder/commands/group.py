"""Gathers the commands, and turns what they raise into an exit code."""

import io
import sys

import click

from autograder.commands.build import build
from autograder.commands.check import check
from autograder.commands.export import export
from autograder.commands.grade import grade
from autograder.commands.init import init
from autograder.commands.run import run
from autograder.commands.verify import verify
from autograder.errors import StaffError


@click.group(commands=[grade, check, verify, build, export, init, run])
@click.version_option(package_name="ml-autograder")
@click.help_option("-h", "--help")
def cli() -> None:
    """Grade machine-learning homework: code and typed mathematics."""


def exit_code() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # Not every terminal can show η or w₀.
    try:
        return int(cli(prog_name="autograder", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except click.Abort:
        click.echo("Stopped.", err=True)
        return 130
    except StaffError as error:
        click.echo(f"Error: {error}", err=True)
        return 2
    except OSError as error:
        click.echo(f"Error: {error}", err=True)
        return 1
    except SystemExit as done:
        return int(done.code or 0)
