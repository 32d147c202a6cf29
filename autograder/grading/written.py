"""Grades the written answers of one submission."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from autograder.assignment.folder import Assignment
from autograder.errors import GraderError
from autograder.grading.graders import Grader, Graders, Test
from autograder.grading.outcomes import UNCHECKED, combine, our_fault
from autograder.grading.shared_cache import SharedCache
from autograder.grading.staff_modules import Keys
from autograder.grading.trial import as_verdict, is_failed_assertion
from autograder.intake.answers import Answers, Search
from autograder.model import UNANSWERED, Outcome, joined
from autograder.reading import NO_REASON, Doubt, Form, Reading, Unreadable
from autograder.verdict import Verdict

T = TypeVar("T")

NO_ANSWER = Outcome("graded", notice=UNANSWERED)


class _ReadOnly(BaseException):
    """Ends a grader in self-check, once the answer has been read."""


class Answer:
    """A student's written answer to one question."""

    def __init__(
        self,
        question: str,
        texts: Mapping[str, str],
        doubts: Mapping[str, str],
        prompts: Mapping[str, str],
        is_judged: bool,
    ) -> None:
        self.text = texts[question]
        self.reading: Reading[Any] | None = None
        # The other answers that the grader has asked for, as they were typed.
        self.others: dict[str, str] = {}
        self._question, self._prompts = question, prompts
        self._texts, self._doubts, self._is_judged = texts, doubts, is_judged

    def read(self, form: Form[T]) -> T:
        self.reading = reading = self._for(self._question, form).read(self.text)
        if not self._is_judged:
            raise _ReadOnly
        return reading.value

    def other(self, question: str, form: Form[T]) -> T | None:
        """The value of another answer, for follow-through credit; None if it is blank."""
        text = self.others[question] = self._texts.get(question, "")
        if question in self._doubts:
            raise Unreadable(self._doubts[question])
        return self._for(question, form).read(text).value if text else None

    def _for(self, question: str, form: Form[T]) -> Form[T]:
        """An author's own form need have no more than `read`."""
        for_question = getattr(form, "for_question", None)
        return for_question(self._prompts.get(question, "")) if for_question else form


class _Guess(Answer):
    """An answer that could not be read, with the likeliest part of it in its place."""

    def __init__(self, answer: Answer, reading: Reading[Any]) -> None:
        vars(self).update(vars(answer))
        self._guessed = reading

    def read(self, form: Form[T]) -> T:
        value: T = self._guessed.value
        return value


class _NoKeys:
    """Lets self-check get as far as the reading in `keys.slope(answer.read(form))`."""

    def __getattr__(self, name: str) -> "_NoKeys":
        return self

    def __call__(self, *args: object, **kwargs: object) -> None:
        raise _ReadOnly


def grade_answers(
    ids: list[str],
    graders: Graders,
    answers: Answers,
    prompts: Mapping[str, str],
    is_judged: bool,
    known: SharedCache[Outcome],
    assignment: Assignment,
) -> dict[str, Outcome]:
    """A blank waits if some other piece of the student's text could earn it a point."""
    outcomes = {
        i: grade_answer(i, graders.get(i, []), answers, prompts, is_judged, known) for i in ids
    }

    def credit(id_: str, value: str) -> Fraction | None:
        if known.get(key := (id_, value, "earns nothing")):
            return Fraction(0)
        answer = Answer(id_, answers.answers | {id_: value}, answers.doubts, prompts, True)
        body = partial(credit_for_piece, answer=answer, keys=Keys())
        credits = {each.run(body) for each in graders[id_]}
        if credits == {0} and not answer.others:
            known.put(key, NO_ANSWER)
        return credits.pop() if len(credits) == 1 else None

    read = {id_: each.credit == 1 for id_, each in outcomes.items() if each.reading}
    search = Search(answers.passages, read, assignment)
    for id_ in (i for i in ids if is_judged and outcomes[i].is_blank):
        if found := search.find(id_, partial(credit, id_) if id_ in graders else None):
            place, piece = found
            outcomes[id_] = Outcome(
                "review",
                notice=UNANSWERED,
                feedback=f"The answer may be {place}.",
                for_staff=f"It has: {' '.join(piece.split())[:300]}",
            )
    return outcomes


def credit_for_piece(test: Test, answer: Answer, keys: object) -> Fraction | None:
    """For a piece of other text, on which a grader may well fail. Nothing, if it is unclear."""
    try:
        verdict = _verdict(test, answer, keys)
    except Unreadable:  # Where there is a reading, it is another answer that cannot be read.
        return None if answer.reading else Fraction(0)
    except Exception:
        return None
    # Whole numbers are everywhere. A key that wants one has at least a guess at it.
    if isinstance(verdict, Doubt) and answer.text.rpartition("=")[2].strip().isdigit():
        return verdict.likely.credit if verdict.likely else Fraction(0)
    return verdict.credit


def grade_answer(
    id_: str,
    graders: list[Grader],
    answers: Answers,
    prompts: Mapping[str, str],
    is_judged: bool,
    known: SharedCache[Outcome] | None = None,
) -> Outcome:
    """A question without graders is one for staff. `known` has what other students' text earned."""
    text = answers.answers.get(id_, "")
    if id_ in answers.doubts:
        outcome = Outcome("review", notice=answers.doubts[id_])
    elif not text:
        outcome = NO_ANSWER
    elif not graders:
        outcome = Outcome("review") if is_judged else UNCHECKED
    elif known and (earned := known.get((id_, text))):
        outcome = earned
    else:
        answer = Answer(id_, answers.answers, answers.doubts, prompts, is_judged)
        outcome = combine([(each, _run(each, answer, is_judged)) for each in graders])
        if answer.reading:
            outcome = replace(outcome, reading=answer.reading.text, latex=answer.reading.latex)
        if outcome.state == "review" and answer.others:
            lines = [
                f"It depends on the answer to {other}: {typed}"
                for other, typed in answer.others.items()
            ]
            outcome = replace(outcome, for_staff=joined(outcome.for_staff, *lines))
        if len(graders) > 1:  # One grader's suggestion is not the question's.
            outcome = replace(outcome, suggestion=None)
        # An error may be the machine's, and pass.
        if known and not answer.others and outcome.state != "error":
            known.put((id_, text), outcome)
    return replace(outcome, answer=text)


def _run(grader: Grader, answer: Answer, is_judged: bool) -> Outcome:
    try:
        return grader.run(partial(judge, answer=answer, keys=Keys() if is_judged else None))
    except Exception as error:
        return our_fault(error)


def judge(test: Test, answer: Answer, keys: object | None) -> Outcome:
    """One grader's outcome. With no `keys`, as in self-check, the answer is only read."""
    try:
        verdict = _verdict(test, answer, keys or _NoKeys())
    except _ReadOnly:
        return UNCHECKED
    except Unreadable as error:
        if answer.reading:  # It is another answer that cannot be read, which hints at a verdict.
            return Outcome("review", feedback="This depends on an answer that could not be read.")
        suggestion = _suggestion(test, answer, keys, error) if keys else None
        return Outcome("review", notice=f"Could not read this. {error}", suggestion=suggestion)
    if not keys:
        return UNCHECKED
    if verdict.credit is None:
        likely = verdict.likely if isinstance(verdict, Doubt) else None
        return Outcome("review", feedback=verdict.feedback, suggestion=likely)
    mistake = verdict.feedback if verdict.credit < 1 and verdict.feedback != NO_REASON else ""
    return Outcome(
        "graded", verdict.credit, feedback=verdict.feedback, mistake=mistake, marked=verdict.marked
    )


def _verdict(test: Test, answer: Answer, keys: object) -> Verdict:
    try:
        returned = test(answer=answer, keys=keys)
    except BaseException as error:
        if not is_failed_assertion(error):
            raise
        return Verdict.wrong(str(error))
    if returned is None:  # A forgotten `return` would give everyone full marks.
        raise GraderError("The grader of a written answer must return a Verdict.")
    return as_verdict(returned)


def _suggestion(test: Test, answer: Answer, keys: object, failure: Unreadable) -> Verdict | None:
    """The verdict on the likeliest part of the text. Its reading is for staff, so it goes here."""
    if not (reading := failure.guess()):
        return None
    try:
        verdict = _verdict(test, _Guess(answer, reading), keys)
    except Unreadable:
        return None
    if isinstance(verdict, Doubt) and verdict.likely:
        verdict = Verdict(verdict.likely.credit, verdict.feedback)
    if verdict.credit is None:
        return None
    return Verdict(verdict.credit, f"Taken to be {reading.text}. {verdict.feedback}".strip())
