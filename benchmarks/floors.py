"""Other kinds of submission, each against its own floor.

python -m benchmarks.floors [--size N] [softmax] [attention] [train] [loops] [scikit-learn]
"""

import tempfile
from importlib.util import find_spec
from pathlib import Path

import click

from benchmarks.classroom import ON_SCIKIT_LEARN, WITH_ROW_LOOPS
from benchmarks.comparison import compare
from benchmarks.harness import conditions
from benchmarks.homeworks import SOFTMAX, write_torch

KINDS = "softmax", "attention", "train", "loops", "scikit-learn"


@click.command()
@click.argument("kinds", nargs=-1, type=click.Choice(KINDS))
@click.option("--size", default=100, help="How many submissions each class has.")
def main(kinds: tuple[str, ...], size: int) -> None:
    print(conditions())
    for kind in kinds or KINDS:
        match kind:
            case "softmax":
                compare("A model written as a class", SOFTMAX, size)
            case "loops":
                compare("cv.py with row loops", WITH_ROW_LOOPS, size)
            case "scikit-learn":
                compare("cv.py with scikit-learn's own Lasso", ON_SCIKIT_LEARN, size)
            case _ if find_spec("torch"):
                with tempfile.TemporaryDirectory() as scratch:
                    compare(f"PyTorch, {kind}", write_torch(Path(scratch), kind), size)
            case _:
                print(f"\nPyTorch, {kind}: skipped, as torch is not installed.")


if __name__ == "__main__":
    main()
