"""One grader on all its cases, with one choice of stand-ins."""

import pickle
import re
import traceback
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import fmean
from typing import Any

import pytest
from msgspec.structs import replace

from autograder.assignment.folder import REFERENCE
from autograder.errors import GraderError, NotText, Overrun, StudentError
from autograder.grading.compare import is_about_a_shape
from autograder.grading.containers import brief
from autograder.grading.graders import Grader, Test
from autograder.grading.handles import Session
from autograder.grading.outcomes import DOUBTED
from autograder.grading.playing import matching_mistake, passes, play
from autograder.grading.plots import layout_of
from autograder.grading.recast import is_recast
from autograder.grading.recording import Mistake
from autograder.grading.reference import HIDDEN, Reference
from autograder.grading.replay import Replays, Reply, Transcript
from autograder.grading.sources import code_behind, draws, why_flipped, why_near
from autograder.grading.stand_in import Responder
from autograder.model import Outcome, joined
from autograder.sandbox.connection import Connection
from autograder.sandbox.module import StudentModule
from autograder.sandbox.protocol import Ask, Request, Returned, StandIn, Told
from autograder.verdict import Verdict

_HIDDEN_DOUBT = "The cause may lie outside this code."


@dataclass
class Trial:
    reference: Reference
    responder: Responder
    replays: Replays
    student: StudentModule
    grader: Grader
    # By the question that each stands in for.
    stand_ins: dict[str, StandIn]
    # Whether what the reference says for them must be kept from the student.
    are_secret: bool
    # Whether the submission's text shows no way in which one function could change another.
    is_harmless: Callable[[], bool]

    # What the trial found, beside its outcome.
    used: set[str] = field(default_factory=set)
    has_failed: bool = False
    overran: bool = False
    is_named: bool = False
    # It fell short in a child where other code had run, or that could repeat a hidden case.
    needs_fresh_child: bool = False

    def __post_init__(self) -> None:
        settings = self.reference.assignment.settings
        self._function = settings.function_of(self.grader.question)
        self._functions = self.reference.functions(self.student.name)
        self._is_for_staff = settings.questions[self.grader.question].is_for_staff
        self._sent = tuple(each for each in self.stand_ins.values() if each.name)
        self._user = self.grader.question, self._sent
        self._requests: list[Request] = []
        self._doubt = self._figure_doubt = ""
        self._fatal: Exception | None = None
        self._hides_value = False
        if lacking := [id_ for id_, each in self.stand_ins.items() if not each.name]:
            self._doubt = f"It needs {lacking[0]}, for which the reference cannot stand in."

    def run(self, test: Test, cases: dict[bool, list[bytes]]) -> Outcome:
        """Stops at the first case that earns nothing. `cases` are by whether they are hidden."""
        outcomes = []
        metrics: dict[bool, list[float]] = {hidden: [] for hidden in cases if cases[hidden]}
        has_cases = self.grader.takes("case")
        self._hides_value = not has_cases and bool(cases.get(HIDDEN))
        for hidden, own in cases.items():
            for case, following in zip(own, own[1:] + own[:1], strict=True):
                outcome = self._run_case(test, case, following, hidden and has_cases)
                if outcome.metric is not None:
                    metrics[hidden].append(outcome.metric)
                outcomes.append(outcome)
                if self.needs_fresh_child or self.has_failed:
                    return replace(
                        outcome, metric=outcome.metric if hidden == max(metrics) else None
                    )
        # The least credit, where undecided is less than any. Of equals, the last with a remark.
        least = min(reversed(outcomes), key=lambda each: (each.credit, not each.feedback))
        pictures = tuple(picture for each in outcomes for picture in each.pictures)
        counted = metrics[max(metrics)]
        return replace(least, metric=fmean(counted) if counted else None, pictures=pictures)

    def _run_case(self, test: Test, case: bytes, following: bytes, hidden: bool) -> Outcome:
        transcript, key, failure = Transcript(), self._key_of(case), None
        try:
            self._load(hidden)
            known: Outcome | None = self.replays.follow(key, self._send, transcript)
            if known:
                return known
        except BaseException as error:
            failure = error
        # Most cases end above, and never need these.
        student = self._session(transcript, self._send)
        right = self.reference.session(self.student.name)
        if failure is None:
            try:
                returned = play(test, case, student, self.reference, self.student.name, right=right)
                verdict = as_verdict(returned)
                if returned is not None and isinstance(self._fatal, Overrun):
                    self._fatal = None  # The grader caught it, and has given its own verdict.
                pictures = student.last_call.pictures if self._wants_pictures(verdict) else ()
            except BaseException as error:
                failure = error
        # A grader's `pytest.raises` may have swallowed what no code is meant to raise.
        failure = self._fatal or failure
        if self._is_lack(failure, test, case):
            detail = f"{type(failure).__name__}: {str(failure)[:200]}"
            doubt = "It may hold the same in another form."
            failure = StudentError("It lacks a part that the grader looks for.", detail, doubt)
        is_shared, is_secret = self.student.is_shared(self._user), hidden or self.are_secret
        if failure is None:
            self.needs_fresh_child = is_shared and verdict.credit != 1
            self.has_failed = verdict.credit == 0
            outcome = _outcome_of(verdict, pictures)
            if self._doubt and verdict.credit not in (None, 1):
                self.has_failed, doubt = True, _HIDDEN_DOUBT if is_secret else self._doubt
                feedback = joined(verdict.feedback, f"{doubt} {DOUBTED}")
                return Outcome("review", feedback=feedback, for_staff=self._doubt * is_secret)
            is_whole = len(transcript.steps) == len(student.requests) and not student.is_timed
            if verdict.credit == 1 and is_whole and not pictures:
                self.replays.add(key, transcript, outcome)
            return outcome

        self.has_failed, self.overran = True, isinstance(failure, Overrun)
        self.needs_fresh_child = is_shared or (self.student.knows_secrets and not hidden)
        is_wrong_value = is_failed_assertion(failure)
        if self.needs_fresh_child and not (is_wrong_value and self.is_harmless()):
            return Outcome("graded")
        reason, detail = _explain(failure, student)
        detail = joined(detail, self.student.printed and f"It printed:\n{self.student.printed}")
        doubt = self._doubt or getattr(failure, "doubt", "")
        if is_wrong_value and not doubt:
            doubt = self._doubt_about(failure, student, right)
            if not doubt and self._is_drawn_otherwise(student, test, case):
                doubt = "It may only draw the same in another way."
        pictures = ()
        if doubt and student.last_call.figures_seen:
            with suppress(StudentError):
                pictures = student.last_call.pictures
        mistake = self._mistake(test, case, transcript, following) if is_wrong_value else None
        # Harmless code does not turn right code into a known mistake. And what is said of a known
        # mistake, word for word, can hold no hidden case.
        if self.needs_fresh_child and mistake:
            self.needs_fresh_child = not hidden and detail != self._said_of(mistake, test, case)
        self.student.check_machine()
        self.is_named = mistake is not None
        if isinstance(failure, NotText):
            reason, doubt = "", failure.reason
        hint, doubt = (mistake.hint, "") if mistake else ("", doubt)
        for_staff = ""
        if is_secret:
            about = getattr(pickle.loads(case), "about", "").rstrip(".")
            for_staff = joined(detail, doubt)
            detail = f"It fails a hidden case{f': {about}' if about else ''}."
            detail = detail if hidden else "The details could give away an earlier answer."
            doubt = doubt and _HIDDEN_DOUBT
        elif self._hides_value and (is_wrong_value or isinstance(failure, AssertionError)):
            for_staff, detail = detail, _outline(failure)
        feedback = joined(hint, reason, detail, doubt and f"{doubt} {DOUBTED}")
        if doubt:
            return Outcome("review", feedback=feedback, for_staff=for_staff, pictures=pictures)
        return Outcome("graded", feedback=feedback, mistake=hint or reason, for_staff=for_staff)

    def _is_lack(self, failure: BaseException | None, test: Test, case: bytes) -> bool:
        """Whether the grader missed a key or an index that the reference's values do have."""
        if type(failure) not in (KeyError, IndexError) or not self._requests:
            return False
        name = self.student.name
        return passes(test, case, self.reference.session(name), self.reference, name)

    def _is_drawn_otherwise(self, student: Session, test: Test, case: bytes) -> bool:
        """As with a set of points for each group, where the reference has one for all."""
        if not (own := student.last_call.figures_seen):
            return False
        right = self.reference.session(self.student.name)
        passes(test, case, right, self.reference, self.student.name)
        return layout_of(own) != layout_of(right.last_call.figures_seen)

    def _doubt_about(self, failure: BaseException, student: Session, right: Session) -> str:
        """Why a value that differs may still come from right code."""
        if _is_recast(failure, student):
            return "It may be the right value in another form, such as rounded or reordered."
        is_shape = is_about_a_shape(failure)
        if not is_shape and self._draws_otherwise(student, right):
            return "It may only draw or use its random numbers otherwise than the reference does."
        is_near = getattr(failure, "is_near", False)
        is_flipped = getattr(failure, "is_flipped", False)
        is_alike = is_near or is_flipped or getattr(failure, "is_reshaped", False)
        if not (student.requests and is_alike):
            return ""
        # A function's prompt gives the shape of its result, but seldom that of what it stores.
        if is_shape and "get" in (student.requests[0].action, student.requests[-1].action):
            return "It may only store its numbers in another shape."
        # pandas draws the last day of a month at its first.
        if not is_flipped and any(each.action == "figures" for each in student.requests):
            return "It may only place its points a little otherwise."
        code = self._code_run_by(student)
        return why_near(code) * is_near or why_flipped(code) * is_flipped

    def _code_run_by(self, student: Session, but: Collection[str] = ()) -> str:
        names = {*self._function.split("."), *(e for each in student.requests for e in each.path)}
        sources = (text for name, text in self.student.files.items() if name.endswith(".py"))
        return code_behind(names, sources, but)

    def _draws_otherwise(self, student: Session, right: Session) -> bool:
        """As when its layers are made in another order. Their values then say nothing."""
        if not (student.requests and right.requests) or self.reference.assignment.is_handout:
            return False
        if self.reference.modules.hooks.wraps_calls:  # It sees to the seeding.
            return False
        # The same draws serve as well in `u < 1 - p` as in `u >= p`. But where an object is put to
        # use, what its constructor made of them can be compared. And an earlier question has been
        # found sound, or is stood in for.
        settings = self.reference.assignment.settings
        sound = map(settings.function_of, settings.dependencies[self.grader.question])
        known = {each.rpartition(".")[2] for each in sound}
        if sum(each.action == "call" for each in student.requests) > 1:
            known.add("__init__")
        if student.requests[0].action == "call" and draws(self._code_run_by(student, known)):
            return True
        with suppress(StudentError, GraderError):
            if ours := right.ask("draws", None):
                try:
                    theirs = student.ask("draws", None)
                except StudentError:  # As for a layer that draws its weights on first use.
                    return True
                if theirs is None:
                    return self.student.has_own_generator
                return not (type(theirs) is bytes and theirs == ours)
        return False

    def _key_of(self, case: bytes) -> bytes:
        return b"%d %d" % (id(self.grader), id(case))  # Both last as long as the worker.

    def _load(self, hidden: bool) -> None:
        """A variable is computed at import, so its stand-ins must be there from the start."""
        is_variable = self._function.partition(".")[0] not in self._functions
        is_early = is_variable or any(each.value for each in self._sent)
        self.student.load(self._sent if is_early else (), self._answer)
        if is_early:
            self.used.update(id_ for id_, each in self.stand_ins.items() if each.name)
        self.student.knows_secrets |= hidden

    def _wants_pictures(self, verdict: Verdict) -> bool:
        return self._is_for_staff or verdict.credit is None

    def _mistake(
        self, test: Test, failed: bytes, transcript: Transcript, another: bytes
    ) -> Mistake | None:
        key = transcript.key_after(b"mistake " + self._key_of(failed))
        known: list[Mistake | None] | None = self.replays.follow(key, self._send, Transcript())
        if known:
            return known[0]
        asked = Transcript()
        transcripts = {another: Transcript(), failed: transcript}

        def send(request: Request) -> Reply:
            asked.add(request, reply := self._send(request))
            return reply

        def student(case: bytes) -> Session:
            return self._session(transcripts[case], send)

        mistake = matching_mistake(
            test, (failed, another), student, self.reference, self.student.name, self._function
        )
        self.replays.add(key, asked, [mistake])
        return mistake

    def _said_of(self, mistake: Mistake, test: Test, case: bytes) -> str:
        wrong = self.reference.session(self.student.name, mistake)
        try:
            play(test, case, wrong, self.reference, self.student.name)
        except (Exception, pytest.fail.Exception) as error:
            return _explain(error, wrong)[1] if is_failed_assertion(error) else ""
        return ""

    def _session(self, transcript: Transcript, ask: Callable[[Request], Reply]) -> Session:
        """It replies from the transcript as far as that goes, and then from the child."""
        is_live = False

        def send(requests: list[Request], _: Any) -> Returned:
            nonlocal is_live
            at, steps = len(requests) - 1, transcript.steps
            if not is_live and (at >= len(steps) or steps[at][0] != requests[at]):
                is_live = True
                is_elsewhere = self._requests != requests[:at]  # The child is in another case.
                transcript.cut(0 if is_elsewhere else at)
                for each in requests[:at] if is_elsewhere else ():
                    transcript.add(each, ask(each))
            if is_live:
                transcript.add(requests[at], reply := ask(requests[at]))
            else:
                reply = steps[at][1]
            if isinstance(reply, StudentError):
                raise reply
            return reply

        return Session(send, self._functions, is_reference=False)

    def _send(self, request: Request) -> Reply:
        if request.opens_case:
            self._requests = []
        self._requests.append(request)
        try:
            if self._fatal and not request.number:  # The grader goes on, and so needs a new child.
                self._load(self.student.knows_secrets)
            reply = self.student.run(
                replace(request, stand_ins=self._sent), self._user, self._answer
            )
        except Exception as error:
            if not isinstance(error, StudentError) or isinstance(error, (Overrun, NotText)):
                self._fatal = self._fatal or error
            if not isinstance(error, StudentError):
                raise
            self._doubt = self._doubt or error.doubt
            return error
        self._doubt = (
            self._doubt or reply.doubt or self._figure_doubt * (request.action == "figures")
        )
        return reply

    def _answer(self, ask: Ask, stand_in: StandIn, child: Connection) -> Told:
        self.used.update(id_ for id_, each in self.stand_ins.items() if each == stand_in)
        told = self.responder.answer(ask, stand_in, child, self._requests)
        # A method's arguments include attributes that the student was free to name.
        if told.error and ("." in stand_in.name or "cannot stand in" in told.error):
            self._doubt = self._doubt or f"The reference cannot stand in for its {stand_in.name}."
        if told.has_drawn:
            self._figure_doubt = f"What a correct {stand_in.name} draws cannot join its figure."
        return told


def _explain(error: BaseException, student: Session) -> tuple[str, str]:
    """Our fixed words for the failure, and its details. Raises what is not the student's."""
    value, reason = student.last_value, ""
    if isinstance(error, StudentError):
        reason, detail = error.reason, error.detail
    elif is_failed_assertion(error):
        # Students have the graders, so the line of an `assert` with no message is no secret.
        detail = str(error).strip() or (
            f"It returned {brief(value)}, which fails "
            f"`{traceback.extract_tb(error.__traceback__)[-1].line}`."
        )
    # As when `fit` returns None, and the grader goes on to `.predict`.
    elif (misuse := _misuse(error, value)) and misuse["kind"] in student.kinds_returned:
        reason = "It returns the wrong kind of value."
        is_last = type(value).__name__ == misuse["kind"]
        gave = brief(value) if is_last else f"a value of type {misuse['kind']}"
        detail = f"It gave {gave}, which {misuse['fault']}."
    else:
        raise error
    return reason, joined(detail, student.last_asked(brief))


def _is_recast(failure: BaseException, student: Session) -> bool:
    """Only a variable, a plot, or the result of a call with no argument has so loose a form."""
    last, sides = student.requests[-1:], getattr(failure, "sides", None)
    if not (last and sides) or last[0].number or last[0].arguments:
        return False
    figures = student.last_call.figures_seen
    lines = (line for figure in figures for plot in figure.plots for line in plot.lines)
    # The order of a line's points shows, where that of bars or dots does not.
    is_line = any(sides[0] is line.x or sides[0] is line.y for line in lines)
    return is_recast(sides[0], sides[1], any_order=not is_line)


def _outline(failure: BaseException) -> str:
    """What is wrong, with no value. Students have the graders, and so their fixed messages."""
    frames = traceback.walk_tb(failure.__traceback__)
    is_fixed = any(str(failure) in frame.f_code.co_consts for frame, _ in frames)
    return (is_fixed and str(failure)) or getattr(failure, "outline", "Its value is not right.")


def _misuse(error: BaseException, value: Any) -> re.Match[str] | None:
    fault = r"is not (callable|iterable)|has no attribute '\w+'|does not support the context .*"
    text = str(error) if type(error) in (AttributeError, TypeError) else ""
    if text == "__enter__":  # Python 3.10 says no more.
        text = f"'{type(value).__name__}' object does not support the context manager protocol"
    return re.fullmatch(rf"'([\w.]+\.)?(?P<kind>\w+)' object (?P<fault>{fault})", text)


def _outcome_of(verdict: Verdict, pictures: tuple[bytes, ...]) -> Outcome:
    if verdict.credit is None:
        return Outcome("review", feedback=verdict.feedback, pictures=pictures)
    mistake = verdict.feedback if verdict.credit < 1 and verdict.metric is None else ""
    return Outcome(
        "graded",
        verdict.credit,
        feedback=verdict.feedback,
        mistake=mistake,
        metric=verdict.metric,
        pictures=pictures,
    )


def as_verdict(returned: object) -> Verdict:
    if returned is None:
        return Verdict.right()
    if not isinstance(returned, Verdict):
        raise GraderError(f"A grader must return nothing or a Verdict, not {returned!r}.")
    if returned.credit is None:
        return returned
    if not 0 <= returned.credit <= 1:
        raise GraderError(f"A Verdict's credit runs from 0 to 1, not {returned.credit}.")
    credit = Fraction(returned.credit).limit_denominator()
    return Verdict(credit, returned.feedback, returned.metric, returned.marked)


def is_failed_assertion(error: BaseException) -> bool:
    """One raised in a key or in the engine is a broken invariant, not a finding."""
    if type(error) not in (AssertionError, pytest.fail.Exception):
        return False
    ours = f"{REFERENCE}.keys", "autograder.maths", "autograder.sandbox"
    *_, (innermost, _) = traceback.walk_tb(error.__traceback__)
    return not innermost.f_globals["__name__"].startswith(ours)
