"""Puts the outcomes of a question's graders together."""

import traceback
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from autograder.assignment.folder import REFERENCE, Assignment
from autograder.errors import StaffError
from autograder.grading.graders import Grader
from autograder.model import Job, Outcome, Result, State, joined

# The first of these that any grader reports is the question's state.
_PRECEDENCE: tuple[State, ...] = ("error", "review", "blocked", "graded", "unchecked")

DOUBTED = "Staff will decide."
UNCHECKED = Outcome("unchecked", unchecked=Fraction(1))


def our_fault(error: BaseException) -> Outcome:
    return Outcome(
        "error",
        notice="The grader failed on this question. That is not your fault; staff will look at it.",
        for_staff=explained(error),
    )


def for_staff(outcome: Outcome, doubt: str, sign: str = "") -> Outcome:
    """Only staff read the sign, since it may say something of the right value."""
    feedback = joined(outcome.feedback, f"{doubt} {DOUBTED}")
    return replace(
        outcome, state="review", feedback=feedback, for_staff=joined(outcome.for_staff, sign)
    )


def explained(error: BaseException) -> str:
    """The first cause, with the staff's own lines if it passed through any."""
    while error.__cause__:
        error = error.__cause__
    if isinstance(error, StaffError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    staffs = [frame for frame in frames if REFERENCE in Path(frame.filename).parts]
    lines = traceback.format_list(staffs or frames[-3:]) + traceback.format_exception_only(error)
    return "".join(lines).rstrip()


def combine(parts: Sequence[tuple[Grader, Outcome]]) -> Outcome:
    if len(parts) == 1:
        return parts[0][1]
    outcomes = [outcome for _, outcome in parts]
    feedback = [
        f"Check “{grader.title}”: {outcome.feedback or 'passed.'}"
        for grader, outcome in parts
        if outcome.feedback or outcome.credit == 1
    ]
    return replace(
        outcomes[0],
        state=min((outcome.state for outcome in outcomes), key=_PRECEDENCE.index),
        credit=sum((grader.share * outcome.credit for grader, outcome in parts), Fraction(0)),
        unchecked=sum((grader.share * outcome.unchecked for grader, outcome in parts), Fraction(0)),
        feedback="\n".join(feedback),
        notice=next((each.notice for each in outcomes if each.notice), ""),
        mistake=next((each.mistake for each in outcomes if each.mistake), ""),
        stood_in=tuple(sorted({id_ for each in outcomes for id_ in each.stood_in})),
        metric=next((each.metric for each in outcomes if each.metric is not None), None),
        pictures=tuple(picture for each in outcomes for picture in each.pictures),
        for_staff="\n".join(each.for_staff for each in outcomes if each.for_staff),
    )


def lost_job(assignment: Assignment, job: Job, error: BaseException) -> Result:
    return Result(dict.fromkeys(assignment.settings.ids_in(job.sections), our_fault(error)))
