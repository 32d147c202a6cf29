"""Grades the functions of one file, so that one bug costs once and hidden cases stay hidden."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations

from autograder.grading.outcomes import UNCHECKED, combine, our_fault
from autograder.grading.session import Grader, Graders
from autograder.grading.staff import Staff
from autograder.grading.stand_in import StandIn
from autograder.grading.trial import Failure, Trial, least
from autograder.result import Outcome
from autograder.sandbox.program import Program
from autograder.verdict import Verdict

PUBLIC, HIDDEN = False, True


@dataclass(frozen=True)
class _Attempt:
    finding: Verdict | Failure
    replaced: frozenset[str]
    used: frozenset[str]
    # Whether a hidden case had gone out, after which the child could repeat it to the student.
    is_secret: bool


class FileGrading:
    def __init__(
        self, staff: Staff, stand_in: StandIn, graders: Graders, program: Program, module: str
    ) -> None:
        self.staff, self.stand_in, self.graders = staff, stand_in, graders
        self.program, self.module = program, module
        self.settings = staff.assignment.settings
        self.questions = self.settings.questions
        self.outcomes: dict[str, Outcome] = {}
        self.attempts: dict[tuple[Grader, bool, frozenset[str]], _Attempt] = {}
        self.errors: dict[Grader, Outcome] = {}
        self.overran: set[str] = set()
        self.is_secret = False

    def grade(self, phases: tuple[bool, ...]) -> dict[str, Outcome]:
        """Call it with the public phase first, and then with both. No attempt is made twice."""
        self.is_secret = HIDDEN in phases
        for id_, graders in self.graders.items():
            self.outcomes[id_] = combine(
                [(each, self.settle(id_, each, phases)) for each in graders]
            )
        return self.outcomes

    def settle(self, id_: str, grader: Grader, phases: tuple[bool, ...]) -> Outcome:
        if grader not in self.errors:
            try:
                return self.search(id_, grader, phases)
            except Exception as error:
                self.errors[grader] = our_fault(error)
        return self.errors[grader]

    def search(self, id_: str, grader: Grader, phases: tuple[bool, ...]) -> Outcome:
        if not any(self.staff.cases(grader, phase) for phase in phases):
            if HIDDEN in phases:
                raise ValueError(f"{grader.name} has no cases.")
            return UNCHECKED
        failed = self.failed_dependencies(id_)
        if failed and self.staff.assignment.is_handout:
            if failed & self.overran or isinstance(self.attempt(id_, grader).finding, Failure):
                causes = [each for each in self.graders if each in failed and self.has_failed(each)]
                return Outcome("blocked", feedback=f"blocked by {', '.join(causes)}")
            failed = frozenset()

        failures: list[_Attempt] = []
        for replaced in self.choices(failed):
            # An attempt that never called a stand-in would go the same way without it.
            if any(each.used <= replaced <= each.replaced for each in failures):
                continue
            passed = []
            for phase in phases:
                attempt = self.attempt(id_, grader, phase, replaced)
                if isinstance(attempt.finding, Failure):
                    break
                passed.append(attempt)
            else:
                return _passed(passed)
            used = attempt.used.union(*(each.used for each in passed))
            failures.append(_Attempt(attempt.finding, replaced, used, attempt.is_secret))
            if attempt.finding.is_overrun:
                self.overran.add(id_)
                break
        return _failed(failures)

    def has_failed(self, id_: str) -> bool:
        outcome = self.outcomes[id_]
        return outcome.state != "blocked" and outcome.credit + outcome.unchecked < 1

    def failed_dependencies(self, id_: str) -> frozenset[str]:
        """Also those reached through a sound function, which would pass their bug on."""
        direct = self.questions[id_].depends_on
        return frozenset(filter(self.has_failed, direct)).union(
            *map(self.failed_dependencies, direct)
        )

    def choices(self, failed: frozenset[str]) -> Iterator[frozenset[str]]:
        """Most stand-ins first. One that overran is never called again."""
        optional = sorted(failed - self.overran)
        for size in range(len(optional) + 1):
            for kept in combinations(optional, size):
                yield failed.difference(kept)

    def attempt(
        self,
        id_: str,
        grader: Grader,
        phase: bool = PUBLIC,
        replaced: frozenset[str] = frozenset(),
    ) -> _Attempt:
        key = grader, phase, replaced
        if key not in self.attempts:
            names = map(self.settings.function_of, replaced)
            parameters = {name: self.staff.parameters(self.module, name) for name in names}
            function = self.questions[id_].function or id_
            trial = Trial(
                self.staff, self.program, self.stand_in, self.module, function, parameters
            )
            finding = grader.run(partial(trial.run, cases=self.staff.cases(grader, phase)))
            used = {each for each in replaced if self.settings.function_of(each) in trial.used}
            self.attempts[key] = _Attempt(finding, replaced, frozenset(used), self.is_secret)
        return self.attempts[key]


def _passed(attempts: list[_Attempt]) -> Outcome:
    verdicts = [each.finding for each in attempts if isinstance(each.finding, Verdict)]
    verdict = least(verdicts)
    used = frozenset[str]().union(*(each.used for each in attempts))
    feedback = _lines(verdict.feedback, _stand_ins_note(used))
    if verdict.credit is None:
        return Outcome("review", feedback=feedback)
    return Outcome("graded", verdict.credit, feedback=feedback)


def _failed(attempts: list[_Attempt]) -> Outcome:
    pairs = [(each, each.finding) for each in attempts if isinstance(each.finding, Failure)]
    attempt, failure = next((pair for pair in pairs if pair[1].hint), pairs[0])
    is_hidden = attempt.is_secret and bool(failure.detail)
    detail = "It fails a hidden case." if is_hidden else failure.detail
    return Outcome(
        "graded",
        Fraction(0),
        feedback=_lines(failure.hint, failure.reason, detail, _stand_ins_note(attempt.used)),
        mistake=failure.hint or failure.reason,
        for_staff=failure.detail if is_hidden else "",
    )


def _stand_ins_note(used: frozenset[str]) -> str:
    return f"Graded with a correct {' and '.join(sorted(used))} in place of yours." if used else ""


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
