"""A class of notebooks for examples/weather under autograder, Otter and nbgrader.

python -m benchmarks.notebooks [--size N] [--sample N]
"""

import tempfile
from functools import partial
from pathlib import Path

import click

from benchmarks.comparison import Peers, compare
from benchmarks.harness import conditions
from benchmarks.homeworks import WEATHER, write_weather_without_picture
from benchmarks.peers import floor, nbgrader, otter


@click.command()
@click.option("--size", default=100, help="How many notebooks the class has.")
@click.option("--sample", default=30, help="How many each peer is timed on. 0 leaves them out.")
def main(size: int, sample: int) -> None:
    print(conditions())
    peers: Peers = {
        "the floor, with a picture for staff": (partial(floor, action="draw"), size),
        "nbgrader": (nbgrader, sample),
        "Otter": (otter, sample),
    }
    compare("Notebooks", WEATHER, size, peers)
    with tempfile.TemporaryDirectory() as scratch:
        homework = write_weather_without_picture(Path(scratch))
        compare("With no picture for staff", homework, size, {"nbgrader": (nbgrader, sample)})


if __name__ == "__main__":
    main()
