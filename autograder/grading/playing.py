"""Runs a grader once on a case, against the solution or against a known mistake."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import pytest

from autograder.grading import rounding
from autograder.grading.compare import assert_close
from autograder.grading.graders import Test
from autograder.grading.handles import Code, Session
from autograder.grading.recording import Mistake
from autograder.grading.reference import Reference
from autograder.grading.staff_modules import Keys
from autograder.sandbox import values


def play(
    test: Test,
    case: bytes,
    student: Session,
    reference: Reference,
    module: str,
    mistake: Mistake | None = None,
    right: Session | None = None,
) -> object:
    """Runs the grader once, against the solution or a known mistake, and gives what it returns.

    `right` is a new session of the reference, for a caller that has more to ask of it.
    """

    def run(first: Session, second: Session, case: Any) -> object:
        return test(student=Code(first), reference=Code(second), case=case, keys=Keys())

    def rerun(nudge: rounding.Nudge) -> None:
        nudged, sessions = (
            nudge(pickle.loads(case)),
            [reference.session(module, mistake) for _ in range(2)],
        )
        for each in sessions if not nudged else ():  # The grader makes its own data.
            each.nudge = nudge
        run(sessions[0], sessions[1], nudged)

    own = pickle.loads(case)
    with rounding.in_force(rounding.Rounding(own, rerun, reference.is_recording)):
        return run(student, right or reference.session(module, mistake), own)


def passes(*details: Any) -> bool:
    """Whether `play` ends without an error. A mistake's output may trip the grader up."""
    with suppress(Exception, pytest.fail.Exception):
        play(*details)
        return True
    return False


def matching_mistake(
    test: Test,
    cases: tuple[bytes, bytes],
    student: Callable[[bytes], Session],
    reference: Reference,
    module: str,
    function: str,
) -> Mistake | None:
    """The first that the grader cannot tell the student's code from, on two cases."""
    failed, another = cases
    mistakes = reference.mistakes(function)

    def agrees(case: bytes, side: Session, mistake: Mistake) -> bool:
        return passes(test, case, side, reference, module, mistake)

    for mistake in mistakes:
        if agrees(failed, student(failed), mistake) and (
            agrees(another, student(another), mistake)
            # A mistake may raise on the second case, which then shows nothing.
            or not agrees(another, reference.session(module, mistake), mistake)
        ):
            return mistake

    # A grader may check a property, as a gradient check does, and so fail every mistake alike.
    def seen(case: bytes, side: Session) -> list[Any]:
        side.replies = []
        has_passed = passes(test, case, side, reference, module)
        return [has_passed, *(values.unpack(each, lambda kept: kept[1]) for each in side.replies)]

    own = cache(lambda case: seen(case, student(case)))

    def looks_like(mistake: Mistake, case: bytes) -> bool:
        wrong = seen(case, reference.session(module, mistake))
        with suppress(AssertionError, ValueError, TypeError, LookupError):
            assert_close(own(case), wrong, rtol=1e-4)
            return len(wrong) > 1  # One that raises has no values to go by.
        return False

    return next((each for each in mistakes if all(looks_like(each, c) for c in cases)), None)
