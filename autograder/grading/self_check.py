"""The student's own check: public cases, and how each answer is read."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from autograder.assignment.folder import Assignment
from autograder.grading.engine import whole, with_own_code
from autograder.model import Scorecard

if TYPE_CHECKING:
    from autograder.grading.runner import Runner

VERSIONS_FILE = "versions.txt"

T = TypeVar("T")
Checker = Callable[[Path], Scorecard]


def with_checker(assignment: Assignment, use: Callable[[Checker], T]) -> T:
    def start(runner: "Runner") -> T:
        from autograder.intake.matching import read_own_work

        notes = _note_on_versions(assignment)

        def check(work: Path) -> Scorecard:
            result = runner.grade(whole(assignment, read_own_work(work, assignment)))
            result = replace(result, notes=(*notes, *result.notes))
            return Scorecard.of(result, assignment.questions)

        return use(check)

    return with_own_code(assignment, start, is_self_check=True)


def _note_on_versions(assignment: Assignment) -> list[str]:
    """A release that only mends bugs is as good as the same."""
    from importlib import metadata

    from autograder.grading.saved_output import OTHER_VERSIONS

    path, others, pins = assignment.package / VERSIONS_FILE, [], []
    is_known = assignment.is_handout and path.exists()
    for name, version in map(str.split, path.read_text().splitlines() if is_known else ()):
        with suppress(metadata.PackageNotFoundError):
            if (own := metadata.version(name)).split(".")[:2] != version.split(".")[:2]:
                others.append(f"you have {name} {own}, and it has {version}")
                pins.append(f"{name}=={version}")
    note = (
        f"{OTHER_VERSIONS}: {'; '.join(others)}.\nCode that passes here may give another value in "
        f"grading. To be sure, run `pip install {' '.join(pins)}` and check again."
    )
    return [note] if others else []


def saves(work: Path) -> Iterator[None]:
    """Yields as soon as the watch is in place, and then after each save."""
    import watchfiles

    # Editors save by renaming, which a watch on the file itself would not outlive.
    folder = work if work.is_dir() else work.parent
    changes = watchfiles.watch(
        folder, step=10, debounce=300, rust_timeout=10, yield_on_timeout=True, recursive=False
    )
    for index, changed in enumerate(changes):
        if changed or index == 0:
            yield
