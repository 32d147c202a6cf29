"""What the bundles and the cluster's workers call. People have no need to."""

from pathlib import Path

import click

from autograder.commands import options


@click.group(hidden=True)
def run() -> None:
    """Grade one submission on a platform."""


@run.command()
@click.argument("root", type=options.EXISTING_FOLDER)
@click.option("--seconds", type=float, required=True)
def gradescope(root: Path, seconds: float) -> None:
    from autograder.platforms import gradescope

    gradescope.run(root, seconds)


@run.command()
@click.argument("folder", type=options.EXISTING_FOLDER)
def autolab(folder: Path) -> None:
    from autograder.platforms import autolab

    autolab.run(folder)


@run.command()
@click.argument("folder", type=options.EXISTING_FOLDER)
def job(folder: Path) -> None:
    from autograder.platforms import worker

    worker.run(folder)
