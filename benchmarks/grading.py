"""A class under autograder and its peers, on all cores, with start-up and every output included.

python -m benchmarks.grading [--sample N] [--otter N] [--large]
"""

import csv
import random
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import click
import psutil

from benchmarks.classroom import answers_file, write_class
from benchmarks.peers import AUTOGRADER, CORES, ENVIRONMENT, ROOT, Peers, output_of, seconds

SIZE = 400


@click.command()
@click.option("--sample", default=SIZE, help="How many submissions gradescope-utils is timed on.")
@click.option("--otter", default=20, help="How many submissions Otter is timed on.")
@click.option("--large", is_flag=True, help="Also grade 4,000 submissions, and watch the memory.")
def main(sample: int, otter: int, large: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        due = write_class(folder / "class", SIZE)
        students = sorted((folder / "class").iterdir())
        peers = Peers(folder / "peers")
        output_of(AUTOGRADER, "grade", students[1], "--out", folder / "warm-up")

        def rate(grade: Callable[[Path], bool], count: int) -> float:
            passed: list[bool] = []
            with ThreadPoolExecutor(CORES) as pool:
                took = seconds(lambda: passed.extend(pool.map(grade, students[:count])))
            assert passed == [due[each.name] is None for each in students[:count]]
            return count / took

        ours = grade_class(folder / "class", folder / "out", due, "--only=cv")
        rates = {
            "autograder": SIZE / ours,
            "the floor: bare calls, warm": SIZE / peers.floor(students),
            "gradescope-utils": rate(peers.gradescope_utils, sample),
        }
        if otter:
            rates["Otter"] = rate(peers.otter(), otter)
        print(f"{'':30}{'submissions/s':>14}{'ours is':>9}    ({CORES} cores)")
        for name, each in rates.items():
            print(f"{name:30}{each:14.2f}{rates['autograder'] / each:8.2f}x")

        for student in students:
            (student / "answers.md").write_text(answers_file(random.Random(student.name)))
        whole = grade_class(folder / "class", folder / "whole", due)
        print(f"\ncv.py alone: {ours:.1f} s. With answers.md: {whole:.1f} s ({whole / ours:.2f}x).")
        if large:
            due = write_class(folder / "large", SIZE * 10)
            took = grade_class(folder / "large", folder / "large-out", due, "--only=cv")
            print(f"{SIZE * 10} submissions: {took:.1f} s ({took / ours:.1f}x).")


def grade_class(work: Path, out: Path, due: dict[str, str | None], *options: str) -> float:
    """Seconds, for a run in which everyone loses just the function that holds their bug."""
    command = [str(AUTOGRADER), "grade", str(work), "--out", str(out), *options]
    peak = 0

    def run() -> None:
        nonlocal peak
        quiet = subprocess.DEVNULL
        process = psutil.Popen(command, cwd=ROOT, env=ENVIRONMENT, stdout=quiet, stderr=quiet)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, *(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)

    took = seconds(run)
    functions = set(filter(None, due.values()))
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = csv.DictReader(file)
        lost = {row["student"]: {name for name in functions if row[name] == "0"} for row in rows}
    assert lost == {student: {bug} - {None} for student, bug in due.items()}
    print(f"{len(due)} submissions marked as due; the largest process held {peak / 2**20:.0f} MB.")
    return took


if __name__ == "__main__":
    main()
