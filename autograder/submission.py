"""What a student handed in, as the graders see it."""

from collections.abc import Callable, Iterable

from msgspec import Struct, field

from autograder.result import Result


class Submission(Struct, frozen=True):
    """Files by relative POSIX path. Expected files stand at the top, under their proper names."""

    files: dict[str, bytes]
    # By expected file: why staff must decide its questions. Safe to show the student.
    doubts: dict[str, str] = field(default_factory=dict)
    # How files were matched, such as "Graded CV.py as cv.py."
    notes: tuple[str, ...] = ()


class Job(Struct, frozen=True):
    key: str
    submission: Submission
    sections: tuple[str, ...]


# Draws jobs only as fast as it grades them, and hands over each result as it is finished.
Engine = Callable[[Iterable[Job], Callable[[Job, Result], None]], None]
