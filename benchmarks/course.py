"""Times an unchanged rerun against the first run, and how the work around grading grows.

python -m benchmarks.course
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path

from autograder.assignment.folder import Assignment, bundled_root
from autograder.course.export import export
from autograder.course.folder import ResultsFolder
from autograder.course.records import Award, Entry
from autograder.course.run import grade_class
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.intake.expected import Expected
from autograder.intake.layout import find_attempts
from autograder.intake.matching import match_files
from autograder.model import Job, Outcome, Result
from autograder.reports.pages import report_page
from benchmarks.classroom import write_class

SMALL, LARGE = 400, 4000
PROOF = "Take any $x_1 < x_2 < x_3$. A half-line with both ends in it has the middle too. " * 4


def main() -> None:
    assignment = Assignment.load(bundled_root())
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for count in (SMALL, LARGE):
            write_class(root / f"class-{count}", count)
        first, again = (time_command(root / f"class-{SMALL}", root / "real") for _ in range(2))
        print(f"{SMALL} students, start-up included: first run {first:.2f} s, ", end="")
        print(f"unchanged rerun {again:.2f} s ({again / first:.0%})\n")

        results = stored_results(root / "real")
        small, large = (time_stages(assignment, root, n, results) for n in (SMALL, LARGE))
        print(f"{'CPU seconds':32}{SMALL:>8}{LARGE:>8}{'growth':>8}")
        for stage in small:
            growth = large[stage] / small[stage]
            print(f"{stage:32}{small[stage]:8.2f}{large[stage]:8.2f}{growth:7.1f}x")
        print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def time_command(submissions: Path, out: Path) -> float:
    command = [sys.executable, "-m", "autograder", "grade", str(submissions), "--out", str(out)]
    start = time.perf_counter()
    subprocess.run(command, cwd=bundled_root(), check=True, capture_output=True)
    return time.perf_counter() - start


@contextmanager
def gradebook(out: Path) -> Iterator[Gradebook]:
    with closing(Store(ResultsFolder(out).store)) as store:
        snapshot = store.snapshot()
        assert snapshot is not None
        yield Gradebook(store, snapshot, store.students(), None, None)


def stored_results(out: Path) -> list[Result]:
    with gradebook(out) as book:
        return [each.attempts[0].result for each in book.all_scores({})]


def time_stages(
    assignment: Assignment, root: Path, count: int, results: list[Result]
) -> dict[str, float]:
    """The engine only replays `results`, with a proof of each student's own to be marked."""
    submissions, out = root / f"class-{count}", root / f"results-{count}"
    proofs = [id_ for id_, question in assignment.questions.items() if question.is_for_staff]
    seconds: dict[str, float] = {}

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        start = time.process_time()
        yield
        seconds[stage] = time.process_time() - start

    def replay(jobs: Iterable[Job], on_result: Callable[[Job, Result], None]) -> None:
        for job, result in zip(jobs, cycle(results)):
            proof = Outcome("review", answer=f"{PROOF} ({job.key})")
            on_result(job, Result(result.outcomes | dict.fromkeys(proofs, proof)))

    with timed("intake"), ExitStack() as stack:
        expected = Expected(assignment)
        for handin in find_attempts([submissions], expected, stack).attempts:
            match_files(handin.root, expected)
    with timed("a whole run but for grading"):
        grade_class(assignment, [submissions], out, replay)
    with timed("an unchanged rerun"):
        grade_class(assignment, [submissions], out, replay)
    with gradebook(out) as book:
        cards = [each.card for each in book.all_scores({})]
        with timed("report.html"):
            sum(map(len, report_page(cards, assignment, [""] * count)))
        del cards
        with timed(f"{SMALL} marks, each rescored"):
            for student in islice(book.students, SMALL):
                versions = book.versions(book.scores(student).attempts[0], proofs[0])
                book.set_mark(Entry(student, proofs[0], versions, "ta", 0, Award(Fraction(1))))
                assert book.scores(student).card.total
    with timed("export"):
        export([out], "canvas", root / "gradebook.csv")
    return seconds


if __name__ == "__main__":
    main()
