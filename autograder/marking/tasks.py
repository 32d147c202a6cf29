"""What a person must decide for one student, and which of it one mark can cover."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autograder.course.marks import UNMARKED, CurrentMark
from autograder.course.records import HOURS_LATE, StoredAttempt, digest_of
from autograder.course.scores import Gradebook, GradedAttempt, StudentScores
from autograder.model import Outcome

# The queue of all questions that have no rubric. No question's id has a space.
UNDECIDED = "undecided answers"
_NO_OUTCOME = Outcome("review")


@dataclass(frozen=True)
class Task:
    """One answer of one student's, or the lateness of one attempt."""

    student: str
    question: str
    versions: frozenset[str]
    attempt: StoredAttempt
    outcome: Outcome
    mark: CurrentMark

    @cached_property
    def id(self) -> str:
        """It names nobody, so it may stand in an address."""
        return digest_of(self.student, self.question, sorted(self.versions))[:16]

    @property
    def is_waiting(self) -> bool:
        return self.mark.points is None or bool(self.mark.flag)


def task_on(book: Gradebook, student: str, graded: GradedAttempt, question: str) -> Task:
    mark = graded.mark_on(question)
    outcome = graded.result.outcomes.get(question, _NO_OUTCOME)
    return Task(student, question, book.versions(graded, question), graded.attempt, outcome, mark)


def tasks_of(book: Gradebook, scores: StudentScores) -> Iterator[Task]:
    """Marked or not. An answer that several attempts have in common is one task."""
    for question in book.markable:
        found: list[Task] = []
        for graded in scores.contenders:
            if _needs_a_person(book, graded, question):
                task = task_on(book, scores.card.student, graded, question)
                if not any(task.versions & each.versions for each in found):
                    found.append(task)
        yield from found


def queue_of(book: Gradebook, question: str) -> str:
    has_own = question == HOURS_LATE or book.questions[question].is_for_staff
    return question if has_own else UNDECIDED


def likeness_of(book: Gradebook, task: Task) -> str:
    """The same for two tasks only if a marker would see the same for both.

    Only a reader can tell that a text leans on other answers. Asking for those splits the group.
    """
    outcome, attempt = task.outcome, task.attempt
    if task.question == HOURS_LATE:
        return digest_of(HOURS_LATE, attempt.group or task.student, sorted(task.versions))
    question = book.questions[task.question]
    doubt = task.question, outcome.notice, outcome.feedback, outcome.for_staff, outcome.suggestion
    if question.is_code or outcome.state != "review" or not outcome.answer:
        return digest_of(doubt, attempt.key)
    if outcome.reading:
        return digest_of(doubt, outcome.reading, outcome.latex)
    # A proof has a notice only if it may not be all there.
    may_go_on = attempt.has_documents or (question.is_for_staff and outcome.notice)
    return digest_of(doubt, outcome.answer, attempt.key if may_go_on else "")


def _needs_a_person(book: Gradebook, graded: GradedAttempt, question: str) -> bool:
    if graded.marks.get(question, UNMARKED).flag:
        return True
    if question == HOURS_LATE:
        return book.is_asked(graded, question)
    return graded.result.outcomes[question].state != "graded"
