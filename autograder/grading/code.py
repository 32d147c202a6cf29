"""Grades a submission's code questions, so that one bug costs once.

A question's mark is what its code earns in a fresh child. Questions share a child while they pass,
which is quicker; whatever falls short there is tried again in a fresh one.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import combinations

from msgspec.structs import replace

from autograder.errors import GraderError, NotText, StudentError
from autograder.grading.graders import Grader, Graders
from autograder.grading.handles import Session
from autograder.grading.outcomes import DOUBTED, UNCHECKED, combine, for_staff, our_fault
from autograder.grading.reference import HIDDEN, PUBLIC, Reference
from autograder.grading.replay import Replays
from autograder.grading.stand_in import Responder
from autograder.grading.student_code import StudentCode, path_of
from autograder.grading.trial import Trial
from autograder.model import Outcome, Submission, joined
from autograder.sandbox.module import StudentModule
from autograder.sandbox.processes import Sandbox
from autograder.sandbox.protocol import StandIn
from autograder.verdict import Verdict

Ids = frozenset[str]

NOT_WRITTEN = Outcome("graded", notice="Not written yet.")


class CodeGrading:
    def __init__(
        self,
        submission: Submission,
        graders: Graders,
        reference: Reference,
        responder: Responder,
        replays: Replays,
        sandbox: Sandbox,
        phases: tuple[bool, ...],
        deadline: float,
        is_staffs: bool,
        year: int = 0,
    ) -> None:
        self.submission, self.graders, self.phases = submission, graders, phases
        self.reference, self.responder, self.replays = reference, responder, replays
        self.sandbox, self.deadline = sandbox, deadline
        self.assignment = reference.assignment
        self.settings = self.assignment.settings
        self.outcomes: dict[str, Outcome] = {}
        # By file: its module, or else the outcome of all its questions.
        self.modules: dict[str, StudentModule | Outcome] = {}
        self.open: StudentModule | None = None
        self.overran: set[str] = set()
        # By the grader's id: its trial with no stand-in, where that was made ahead of its turn.
        self.as_written: dict[int, tuple[Trial, Outcome]] = {}
        self.year = year  # If not 0, the libraries behave as they did then.
        self.code = StudentCode(submission, reference)
        # The staff's code rebinds names only to swap a known mistake in.
        self.is_harmless = cache(lambda: is_staffs or self.code.is_harmless())

    def grade(self, ids: list[str]) -> dict[str, Outcome]:
        try:
            for id_ in ids:
                try:
                    self.outcomes[id_] = self._question(id_)
                except Exception as error:
                    self.outcomes[id_] = our_fault(error)
        finally:
            if self.open:
                self.open.close()
        return self.outcomes

    @property
    def failures(self) -> dict[str, Outcome]:
        """The questions that lost points on work that ran to its end."""
        return {
            id_: each
            for id_, each in self.outcomes.items()
            if each.state == "graded" and each.credit < 1 and not each.is_blank
            if id_ not in self.overran
        }

    def bettered_by(self, again: "CodeGrading", failed: list[str]) -> list[str]:
        """Those of these questions that earn more in another grading, which is new."""
        needed = self.settings.with_dependencies(failed)
        again.overran |= self.overran
        outcomes = again.grade([id_ for id_ in self.outcomes if id_ in needed])
        if faults := [each for each in failed if outcomes[each].state == "error"]:
            raise GraderError(outcomes[faults[0]].for_staff)
        return [id_ for id_ in failed if outcomes[id_].credit > self.outcomes[id_].credit]

    @property
    def notes(self) -> list[str]:
        notes = (
            note
            for file, module in self.modules.items()
            if isinstance(module, StudentModule)
            for note in module.notes
            if not self.code.is_about_the_template(note, file)
        )
        return list(dict.fromkeys(notes))

    def _question(self, id_: str) -> Outcome:
        question = self.settings.questions[id_]
        if question.file not in self.modules:
            self.modules[question.file] = self._module(question.file, question.module)
        if isinstance(student := self.modules[question.file], Outcome):
            return student
        self._switch_to(student)
        if question.is_for_staff and HIDDEN not in self.phases:
            return NOT_WRITTEN if id_ in self.graders and self.code.is_blank(id_) else UNCHECKED
        if id_ not in self.graders:
            if (pictures := self._drawn_at_import(student)) or not self.code.is_template(id_):
                return Outcome("review", pictures=pictures)
            return self._not_written(question.file)
        parts = [(grader, self._search(grader, student)) for grader in self.graders[id_]]
        outcome = combine(parts)
        is_lost = not outcome.credit and outcome.state != "error"
        if is_lost and (
            self.code.is_blank(id_) or (outcome.state == "review" and self.code.is_template(id_))
        ):
            return self._not_written(question.file, self.code.doubt_if_blank(id_))
        is_short = outcome.state == "graded" and outcome.credit + outcome.unchecked < 1
        if is_short and (doubt := self.code.doubt(id_, outcome) or self._by_chance(id_, outcome)):
            return for_staff(outcome, doubt)
        if question.is_for_staff and outcome.state == "graded":
            suggestion = Verdict(outcome.credit, outcome.feedback)
            return Outcome(
                "review",
                for_staff=outcome.for_staff,
                pictures=outcome.pictures,
                suggestion=suggestion,
            )
        return outcome

    def _by_chance(self, id_: str, outcome: Outcome) -> str:
        """A variable is drawn at import, where the two sides' draws cannot be compared."""
        if outcome.mistake or outcome.metric is not None:
            return ""
        passed = [each for each, earlier in self.outcomes.items() if earlier.credit == 1]
        is_random = self.code.rests_on_chance(id_, [*passed, *outcome.stood_in])
        return "It rests on random numbers, which may differ from the reference's." * is_random

    def _not_written(self, file: str, doubt: str = "") -> Outcome:
        doubt = self.submission.doubts_if_blank.get(file, doubt)
        return Outcome("review", notice=doubt) if doubt else NOT_WRITTEN

    def _module(self, file: str, name: str) -> StudentModule | Outcome:
        if doubt := self.submission.doubts.get(file) or self.code.faults.get(file):
            return Outcome("review", notice=doubt)
        if path_of(name) not in self.code.files:
            doubt = self.submission.doubts_if_blank.get(file)
            return Outcome("review" if doubt else "graded", notice=doubt or f"There is no {file}.")
        demos = partial(self.reference.modules.demos.lines_in, name, self.code.files[path_of(name)])
        student = StudentModule(
            self.sandbox,
            self.code.files,
            self.submission.left_out,
            name,
            self.deadline,
            demos,
            self.year,
        )
        self._switch_to(student)
        try:
            student.load()
        except NotText as error:
            return Outcome("review", notice=error.reason)
        except StudentError as error:
            student.check_machine()
            feedback = joined(
                error.reason, error.detail, error.doubt and f"{error.doubt} {DOUBTED}"
            )
            return Outcome(
                "review" if error.doubt else "graded", feedback=feedback, mistake=error.reason
            )
        return student

    def _switch_to(self, student: StudentModule) -> None:
        """A worker has one child at a time."""
        if self.open and self.open is not student:
            self.open.close()
        self.open = student

    def _drawn_at_import(self, student: StudentModule) -> tuple[bytes, ...]:
        student.load()
        session = Session(lambda requests, _: student.run(requests[-1], None, None), (), False)
        try:
            return session.last_call.pictures
        except StudentError:
            return ()

    def _search(self, grader: Grader, student: StudentModule) -> Outcome:
        """The first choice of stand-ins that passes, or else the best or most telling try."""
        id_ = grader.question
        if not any(self._cases(grader).values()):
            if HIDDEN in self.phases:
                raise ValueError(f"{grader.name} has no cases.")
            return UNCHECKED
        if id_ in self.overran:
            return Outcome("graded", feedback="Not run, after the failure above.")
        failed = self._failed_dependencies(id_)
        if failed and self.assignment.is_handout:
            # With no reference to stand in, a failure may be either function's.
            if not failed & self.overran:
                trial, outcome = self._try(grader, student, Ids())
                if not trial.has_failed:
                    return outcome
            return Outcome("blocked", feedback=f"blocked by {', '.join(sorted(failed))}")
        if failed and not self.overran and self.code.is_variable(id_):
            self._try_variables_as_written(student)
            trial, outcome = self._try(grader, student, Ids())
            if not trial.has_failed or self.code.is_blank(id_):
                return outcome
        failures: list[tuple[Trial, Outcome]] = []
        for replaced in self._choices(id_, failed):
            # A trial that never called a stand-in would go the same way without it.
            if any(each.used <= replaced <= each.stand_ins.keys() for each, _ in failures):
                continue
            trial, outcome = self._try(grader, student, replaced)
            is_partial = outcome.state == "graded" and outcome.credit < 1
            if not (trial.has_failed or is_partial):
                return self._with_note(trial, outcome)
            failures.append((trial, outcome))
            if trial.overran:
                self.overran.add(id_)
                break
        telling = next((each for each in failures if each[0].is_named), failures[0])
        best = max(failures, key=lambda each: each[1].credit)
        if best[1].credit:
            return self._with_note(*(best if telling[1].state == "graded" else telling))
        # A function that passes its own cases may still spoil the process for its caller.
        for culprit in [] if id_ in self.overran else self._meddlers(id_):
            trial, outcome = self._try(grader, student, failed | {culprit})
            if not trial.has_failed and culprit in trial.used:
                said = f"It changes a library or a global name, and so breaks {id_}."
                self.outcomes[culprit] = Outcome("graded", feedback=said, mistake=said)
                return self._with_note(trial, outcome)
        return self._with_note(*telling)

    def _meddlers(self, id_: str) -> list[str]:
        """The sound functions that it depends on, however remotely, that rebind something."""
        if self.assignment.is_handout or self.is_harmless():
            return []
        needed = self.settings.dependencies[id_]
        return [e for e in needed if not self._has_failed(e) and self.code.reaches_out(e)]

    def _cases(self, grader: Grader) -> dict[bool, list[bytes]]:
        return {hidden: self.reference.cases(grader, hidden) for hidden in self.phases}

    def _try_variables_as_written(self, student: StudentModule) -> None:
        """All at once, since their stand-ins make the whole module run again, each time."""
        for id_, question in self.assignment.questions.items():
            is_open = id_ not in self.outcomes and question.is_code and not question.is_for_staff
            if is_open and question.module == student.name and self.code.is_variable(id_):
                for grader in self.graders[id_]:
                    with suppress(Exception):  # It recurs in its turn, and is reported then.
                        self.as_written[id(grader)] = self._try(grader, student, Ids())

    def _try(self, grader: Grader, student: StudentModule, replaced: Ids) -> tuple[Trial, Outcome]:
        if not replaced and id(grader) in self.as_written:
            return self.as_written[id(grader)]
        ids = sorted(replaced)
        stand_ins = {id_: self.stand_in(id_) for id_ in ids}
        are_secret = any(
            not self.reference.cases(each, PUBLIC)
            for id_ in ids
            for each in self.graders[id_]
            if stand_ins[id_].value or not each.takes("case")
        )
        while True:
            trial = Trial(
                self.reference,
                self.responder,
                self.replays,
                student,
                grader,
                stand_ins,
                are_secret,
                self.is_harmless,
            )
            outcome = grader.run(partial(trial.run, cases=self._cases(grader)))
            if not trial.needs_fresh_child or (
                trial.has_failed and self._is_untouched_stub(grader)
            ):
                return trial, outcome
            student.close()

    def stand_in(self, id_: str) -> StandIn:
        module, name = self.settings.questions[id_].module, self.settings.function_of(id_)
        return self.responder.stand_in(module, name, id_ in self.overran)

    def _is_untouched_stub(self, grader: Grader) -> bool:
        """It needs no second try, which in self-check may take a new interpreter."""
        return HIDDEN not in self.phases and self.code.is_blank(grader.question)

    def _has_failed(self, id_: str) -> bool:
        outcome = self.outcomes[id_]
        return outcome.state != "blocked" and outcome.credit + outcome.unchecked < 1

    def _failed_dependencies(self, id_: str) -> Ids:
        """Also those reached through a sound function, which would pass their bug on."""
        return Ids(filter(self._has_failed, self.settings.dependencies[id_]))

    def _choices(self, id_: str, failed: Ids) -> Iterator[Ids]:
        """Most stand-ins first. A function that overran is never called again."""
        # Standing in for a sound go-between too takes one question to the reference, not many.
        direct = self.settings.questions[id_].depends_on
        yield failed.union(each for each in direct if self.outcomes[each].stood_in)
        optional = sorted(failed - self.overran)
        # There are 2^n subsets, so with many failures only the nearest and the empty one are tried.
        sizes = range(len(optional) + 1) if len(optional) <= 4 else (0, 1, len(optional))
        for size in sizes:
            for kept in combinations(optional, size):
                yield failed.difference(kept)

    def _with_note(self, trial: Trial, outcome: Outcome) -> Outcome:
        roots = (
            [id_] if self._has_failed(id_) else self.outcomes[id_].stood_in for id_ in trial.used
        )
        if not (causes := sorted(Ids().union(*roots))):
            return outcome
        note = f"Graded with a correct {' and '.join(causes)} in place of yours."
        note *= outcome.state == "graded"
        # A score that the reference helped to earn has no place on a leaderboard.
        return replace(
            outcome, feedback=joined(outcome.feedback, note), stood_in=tuple(causes), metric=None
        )
