"""What grading found, before weights, staff marks and lateness."""

from fractions import Fraction
from typing import Literal

from msgspec import Struct

# "blocked" and "unchecked" arise only in self-check.
State = Literal["graded", "review", "error", "blocked", "unchecked"]


class Outcome(Struct, frozen=True, omit_defaults=True):
    """One question. Every field but `for_staff` is safe to show to its student."""

    state: State
    # The share of the question's points that was earned, when the state is "graded".
    credit: Fraction = Fraction(0)
    # The share that self-check could not look at.
    unchecked: Fraction = Fraction(0)
    # The verdict in words, shown when the question's visibility allows.
    feedback: str = ""
    # Gives no verdict, so it is shown at once: "could not read this", "no answer".
    notice: str = ""
    # A short text that is the same for all who made the same mistake.
    mistake: str = ""
    # A written answer as typed, and as it was read.
    answer: str = ""
    reading: str = ""
    latex: str = ""
    for_staff: str = ""


class Result(Struct, frozen=True, omit_defaults=True):
    outcomes: dict[str, Outcome]
    # Remarks on the whole submission, such as a line that failed at import.
    notes: tuple[str, ...] = ()
    collaborators: str = ""


def joined(*lines: str) -> str:
    """Feedback from those of its lines that are not empty."""
    return "\n".join(filter(None, lines))
