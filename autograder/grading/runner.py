"""Grades whole submissions. Class grading, self-check and the platforms all come through here."""

import math
import pkgutil
from contextlib import suppress
from functools import cached_property, partial

from autograder.assignment.folder import Assignment
from autograder.assignment.settings import COLLABORATORS
from autograder.errors import StaffError
from autograder.grading.code import CodeGrading
from autograder.grading.graders import Grader, Graders, Test
from autograder.grading.handles import digest
from autograder.grading.later_cells import doubt_order
from autograder.grading.other_versions import doubt_failures
from autograder.grading.outcomes import DOUBTED, our_fault
from autograder.grading.playing import passes
from autograder.grading.probes import solution_files
from autograder.grading.reference import HIDDEN, PUBLIC, Reference
from autograder.grading.replay import Replays
from autograder.grading.shared_cache import SharedCache
from autograder.grading.staff_modules import StaffModules
from autograder.grading.stand_in import Responder
from autograder.grading.written import grade_answers
from autograder.intake.answers import prompts, read_answers
from autograder.intake.outline import handout
from autograder.model import Job, Outcome, Result, Submission, joined
from autograder.sandbox.processes import Sandbox


class Runner:
    def __init__(
        self,
        assignment: Assignment,
        graders: Graders,
        sandbox: Sandbox,
        modules: StaffModules,
        *,
        is_self_check: bool = False,
        deadline: float = math.inf,
    ) -> None:
        self.assignment, self.graders, self.sandbox = assignment, graders, sandbox
        self.is_self_check, self.deadline = is_self_check, deadline
        self.phases = (PUBLIC,) if is_self_check else (PUBLIC, HIDDEN)
        self.questions = assignment.settings.questions
        self.modules = modules
        self.reference = Reference(assignment, self.modules)
        self.responder = Responder(self.reference)
        self.replays = Replays(assignment)
        self.is_verifying = False
        self._on_reference: dict[str, Outcome] = {}
        self._known = SharedCache[Outcome]()

    @property
    def code_graders(self) -> list[Grader]:
        """Those of the sections that this run covers."""
        ids = [id_ for id_, question in self.assignment.questions.items() if question.is_code]
        return [grader for id_ in ids for grader in self.graders.get(id_, [])]

    def warm_up(self) -> None:
        """Draws the cases while the sandbox starts, and before any worker is forked."""
        for grader in self.code_graders:
            with suppress(Exception):  # It recurs in grading, where it is reported.
                self.reference.functions(self.questions[grader.question].module)
                for phase in self.phases:
                    self.reference.cases(grader, phase)

    def load_everything(self) -> None:
        """For a job that deletes the staff's files before any student code runs."""
        for folder in ("", "keys", "cases"):
            for found in pkgutil.iter_modules([str(self.assignment.package / folder)]):
                self.modules.module(f"{folder}.{found.name}".lstrip("."))
        for id_, question in self.assignment.questions.items():
            self.modules.template_of(question.file)
            if question.is_code:
                self.modules.solution(question.module)
                self.modules.mistakes(self.assignment.settings.function_of(id_))
        handout(self.assignment.template)
        _ = self.assignment.answers_template
        _ = self._solution

    @cached_property
    def _solution(self) -> Submission:
        return Submission(solution_files(self.assignment))

    @cached_property
    def _prompts(self) -> dict[str, str]:
        return prompts(self.assignment.answers_template, list(self.questions))

    def grade(self, job: Job) -> Result:
        ids = self.assignment.settings.ids_in(job.sections)
        ids = [id_ for id_ in ids if job.questions is None or id_ in job.questions]
        result = self._grade(job.submission, ids)
        # Points are taken off only by graders that the reference is known to pass.
        if not (self.is_self_check or self.is_verifying or self.reference.is_verified):
            outcomes = result.outcomes
            short = [i for i in ids if outcomes[i].state == "graded" and outcomes[i].credit < 1]
            short = [id_ for id_ in short if not outcomes[id_].is_blank]
            on_reference = self._grade_reference(short)
            for id_ in short:
                outcomes[id_] = _if_sound(
                    outcomes[id_], on_reference[id_], self.questions[id_].is_code
                )
        return result

    def _grade(self, submission: Submission, ids: list[str]) -> Result:
        outcomes: dict[str, Outcome] = {}
        notes, collaborators = list(submission.notes), ""
        if code := [id_ for id_ in ids if self.questions[id_].is_code]:
            start = partial(
                CodeGrading,
                graders=self.graders,
                reference=self.reference,
                responder=self.responder,
                replays=self.replays,
                sandbox=self.sandbox,
                phases=self.phases,
                deadline=self.deadline,
                is_staffs=self.is_verifying,
            )
            grading = start(submission)
            outcomes |= grading.grade(code)
            if not (self.is_self_check or self.is_verifying):
                outcomes |= doubt_order(grading, start)
                outcomes |= doubt_failures(grading, partial(start, submission))
            notes += grading.notes
        if written := [id_ for id_ in ids if id_ not in outcomes]:
            try:
                answers = read_answers(submission, self.assignment)
                collaborators = answers.answers.get(COLLABORATORS, "")
                is_judged = not self.is_self_check
                outcomes |= grade_answers(
                    written,
                    self.graders,
                    answers,
                    self._prompts,
                    is_judged,
                    self._known,
                    self.assignment,
                )
            except Exception as error:
                outcomes |= dict.fromkeys(written, our_fault(error))
        return Result({id_: outcomes[id_] for id_ in ids}, tuple(notes), collaborators)

    def _grade_reference(self, ids: list[str]) -> dict[str, Outcome]:
        """Once for each question, and only when somebody first loses points on it."""
        found = self._on_reference.copy()
        if unknown := [id_ for id_ in ids if id_ not in found]:
            needed = self.assignment.settings.with_dependencies(unknown)
            found |= self._grade(
                self._solution, [id_ for id_ in self.questions if id_ in needed]
            ).outcomes
            # An error may be the machine's, and pass.
            self._on_reference = {i: each for i, each in found.items() if each.state != "error"}
        return found

    def record(self, phases: tuple[bool, ...]) -> bytes:
        """Plays the reference against itself, and each known mistake too on the public cases."""
        reference = Reference(self.assignment, self.modules, is_recording=True)
        reference.recording.assignment_digest = self.assignment.digest if HIDDEN in phases else ""

        def play(test: Test, grader: Grader, hidden: bool) -> None:
            module = self.questions[grader.question].module
            mistakes = reference.mistakes(self.assignment.settings.function_of(grader.question))
            cases = reference.cases(grader, hidden)
            if hidden and not grader.takes("reference"):  # A platform would seldom use the replies.
                return
            for mistake in [None] if hidden else [None, *mistakes]:
                for case in cases:
                    for other in dict.fromkeys([mistake, None]):
                        side = reference.session(module, mistake)
                        passes(test, case, side, reference, module, other)

        for grader in self.code_graders:
            reference.functions(self.questions[grader.question].module)
            for phase in phases:
                grader.run(partial(play, grader=grader, hidden=phase))
        drawn = self.reference.recording.cases
        for key, cases in reference.recording.cases.items():
            if digest(cases) != digest(drawn.get(key, cases)):
                raise StaffError(
                    f"The cases of {key[0]} differ from one draw to the next. "
                    "Draw every case from the `rng` given."
                )
        return reference.recording.dumps()


def _if_sound(outcome: Outcome, on_reference: Outcome, is_code: bool) -> Outcome:
    """A grader that fails the reference itself says nothing about a student."""
    if on_reference.state == "error":
        return on_reference
    # Code that has failed goes to staff if there is any doubt about the cause.
    is_judged = on_reference.state == "graded" or (is_code and DOUBTED in on_reference.feedback)
    if not is_judged or on_reference.credit == 1 or on_reference.is_blank:
        return outcome
    why = joined(on_reference.feedback, on_reference.for_staff)
    return our_fault(
        StaffError(f"The reference fails this question too; run `autograder verify`.\n{why}")
    )
