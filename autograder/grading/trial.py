"""One grader against one phase's cases, with one choice of stand-ins."""

import traceback
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import pytest

from autograder.assignment.folder import REFERENCE
from autograder.errors import Overrun, StudentError
from autograder.grading.compare import brief
from autograder.grading.fixtures import Args, Caller, Code
from autograder.grading.session import GraderError, Test
from autograder.grading.staff import Keys, Staff
from autograder.grading.stand_in import StandIn
from autograder.sandbox.conversation import Conversation
from autograder.sandbox.messages import Ask, Call, Response
from autograder.sandbox.program import Program
from autograder.verdict import Verdict


@dataclass(frozen=True)
class Failure:
    # Our own fixed text.
    reason: str = ""
    hint: str = ""
    # May hold the student's values, messages and prints.
    detail: str = ""
    is_overrun: bool = False


@dataclass
class Trial:
    staff: Staff
    program: Program
    stand_in: StandIn
    module: str
    function: str
    replaced: dict[str, tuple[str, ...]]
    used: set[str] = field(default_factory=set)
    _made: dict[object, tuple[Args, Response]] = field(default_factory=dict)
    _last_call: tuple[str, Args] | None = None

    def run(self, test: Test, cases: list[Args]) -> Verdict | Failure:
        """Stops at the first failing case; otherwise gives the least of the cases' verdicts."""
        verdicts = [Verdict.right()]
        for index, case in enumerate(cases):
            student, reference = Code(self._call), Code(self.staff.caller(self.module))
            self._made.clear()
            try:
                verdict = as_verdict(
                    test(student=student, reference=reference, case=case, keys=Keys())
                )
            except StudentError as error:
                return self._failure(error.reason, error.detail, isinstance(error, Overrun))
            except BaseException as error:
                if not is_failed_assertion(error):
                    raise
                got, expected = brief(student.last_call.value), brief(reference.last_call.value)
                message = (
                    str(error).strip() or f"It returned {got}; the reference gives {expected}."
                )
                detail = self._failure("", message).detail
                return Failure("", self._hint(test, case, cases[(index + 1) % len(cases)]), detail)
            if verdict.credit == 0:
                return Failure(verdict.feedback)
            verdicts.append(verdict)
        return least(verdicts)

    def _failure(self, reason: str, message: str, is_overrun: bool = False) -> Failure:
        printed = self.program.printed and f"It printed:\n{self.program.printed}"
        parts = message, self._describe_call(), printed
        return Failure(reason, "", "\n".join(filter(None, parts)), is_overrun)

    def _describe_call(self) -> str:
        if not self._last_call:
            return ""
        function, args = self._last_call
        return f"The call was {function}({', '.join(map(brief, args))})."

    def _hint(self, test: Test, failed: Args, another: Args) -> str:
        """A mistake is named if the grader cannot tell the student from it, on two cases."""
        for mistake in self.staff.mistakes(self.function):
            wrong = self.staff.caller(self.module, mistake)
            if agree(test, failed, self._replay, wrong) and (
                # A mistake may raise or give NaN on the second case, which then shows nothing.
                not agree(test, another, wrong, wrong) or agree(test, another, self._replay, wrong)
            ):
                return mistake.hint
        return ""

    def _call(self, function: str, args: Args, kwargs: dict[str, Any]) -> Response:
        self._last_call = function, args
        response = self.program.call(Call(function, args, kwargs, self.replaced), self._ask)
        self._made[_identity(function, args, kwargs)] = (args, kwargs), response
        return response

    def _replay(self, function: str, args: Args, kwargs: dict[str, Any]) -> Response:
        made = self._made.get(_identity(function, args, kwargs))
        return made[1] if made else self._call(function, args, kwargs)

    def _ask(self, ask: Ask, child: Conversation) -> bytes:
        self.used.add(ask.function)
        return self.stand_in(ask, child)


def agree(test: Test, case: Args, student: Caller, reference: Caller) -> bool:
    try:
        test(student=Code(student), reference=Code(reference), case=case, keys=Keys())
    except (Exception, pytest.fail.Exception):  # A mistake's output may trip the grader up.
        return False
    return True


def _identity(function: str, args: Args, kwargs: dict[str, Any]) -> object:
    return function, *map(id, args), *kwargs, *map(id, kwargs.values())


def least(verdicts: list[Verdict]) -> Verdict:
    """An undecided one before any other, and one with a remark before its equal."""
    return min(verdicts, key=lambda each: (each.credit or 0, not each.feedback))


def as_verdict(returned: object) -> Verdict:
    if returned is None:
        return Verdict.right()
    if not isinstance(returned, Verdict):
        raise GraderError(f"A grader must return nothing or a Verdict, not {returned!r}.")
    if returned.credit is None:
        return returned
    if not 0 <= returned.credit <= 1:
        raise GraderError(f"A Verdict's credit runs from 0 to 1, not {returned.credit}.")
    return Verdict(Fraction(returned.credit).limit_denominator(), returned.feedback)


def is_failed_assertion(error: BaseException) -> bool:
    """One raised in a key or in the engine is a broken invariant, not a finding."""
    if type(error) not in (AssertionError, pytest.fail.Exception):
        return False
    ours = f"{REFERENCE}.keys", "autograder.maths", "autograder.sandbox"
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return not innermost.f_globals["__name__"].startswith(ours)
