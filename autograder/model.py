"""The records that every part shares, in the order in which they arise.

A Submission is graded into a Result, which has an Outcome for each question and holds shares of
credit. With points, staff's marks and lateness it becomes a Scorecard, of which every report is a
pure function.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from msgspec import Struct

from autograder.assignment.late import Penalty
from autograder.assignment.rubric import Criterion
from autograder.assignment.settings import Question, Settings
from autograder.verdict import Verdict


class Submission(Struct, frozen=True):
    """Files by relative POSIX path. Expected files stand at the top, under their proper names."""

    # A path that ends in "/" is an empty folder.
    files: dict[str, bytes]
    # By expected file: why staff must decide its questions. Safe to show the student.
    doubts: dict[str, str] = {}
    # By expected file: the same, but only for the questions that it leaves blank.
    doubts_if_blank: dict[str, str] = {}
    # Files that did not arrive, for their size. Code that fails for want of one goes to staff.
    left_out: tuple[str, ...] = ()
    # How files were matched, such as "Graded CV.py as cv.py."
    notes: tuple[str, ...] = ()


class Job(Struct, frozen=True):
    key: str
    submission: Submission
    sections: tuple[str, ...]
    # If given, the sections' other questions are left out.
    questions: frozenset[str] | None = None


# "blocked" and "unchecked" arise only in self-check.
State = Literal["graded", "review", "error", "blocked", "unchecked"]
# The notice of a blank written question. If that waits for staff, it is the key that says so.
UNANSWERED = "No answer."


class Outcome(Struct, frozen=True, omit_defaults=True):
    """One question. Every field but the last three is safe to show to its student."""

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
    # The same LaTeX with a box around each part that is wrong. It is as secret as the verdict.
    marked: str = ""
    # The questions whose reference stood in for the student's version.
    stood_in: tuple[str, ...] = ()
    # A score on held-out data, for the leaderboard. It is as secret as the verdict.
    metric: float | None = None
    for_staff: str = ""
    # What the code drew, as PNG files, for staff to mark.
    pictures: tuple[bytes, ...] = ()
    # For work that waits for staff: the machine's best guess, which no student ever sees.
    suggestion: Verdict | None = None

    @property
    def is_blank(self) -> bool:
        """Whether there was no work to judge."""
        return self.state == "graded" and bool(self.notice) and not (self.credit or self.feedback)


class Result(Struct, frozen=True, omit_defaults=True):
    outcomes: dict[str, Outcome]
    # Remarks on the whole submission, such as a line that failed at import.
    notes: tuple[str, ...] = ()
    collaborators: str = ""


def joined(*lines: str) -> str:
    """Feedback from those of its lines that are not empty."""
    return "\n".join(filter(None, lines))


# Draws jobs only as fast as it grades them, and hands over each result as it is finished.
Engine = Callable[[Iterable[Job], Callable[[Job, Result], None]], None]

Status = Literal["graded", "review", "missing", "error"]


@dataclass(frozen=True)
class Mark:
    """What staff entered for one question. Blank points decide nothing."""

    points: Fraction | None = None
    comment: str = ""
    # The answer has changed since it was marked.
    is_stale: bool = False
    # The rubric items that were ticked, with what they are worth today.
    items: tuple[Criterion, ...] = ()
    # The rubric items that would have earned more.
    missed: tuple[Criterion, ...] = ()


@dataclass(frozen=True, slots=True)
class Score:
    id: str
    question: Question
    outcome: Outcome
    mark: Mark = field(default_factory=Mark)
    # In a class, `outcome.answer` may only stand for a long text. This gives the text.
    fetch: Callable[[str], str] = field(default=str, compare=False, repr=False)
    # Before lateness; None while it waits for staff, or our own fault left it open.
    points: Fraction | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "points", self._points())

    @property
    def answer(self) -> str:
        return self.fetch(self.outcome.answer)

    def _points(self) -> Fraction | None:
        if self.mark.points is not None:
            return self.mark.points
        if self.outcome.state != "graded":
            return None
        # Nearly all credit is 0 or 1, and multiplying fractions is slow.
        credit = self.outcome.credit
        if credit.denominator == 1:
            return self.question.points if credit.numerator else credit
        return credit * self.question.points


@dataclass(frozen=True)
class Scorecard:
    student: str
    name: str
    scores: tuple[Score, ...]
    penalty: Penalty = field(default_factory=Penalty)
    notes: tuple[str, ...] = ()
    collaborators: str = ""
    is_missing: bool = False
    # The attempt that its student is shown, where showing this one would hint at a hidden verdict.
    in_public: "Scorecard | None" = None
    # In a class: finds the attempt's files in the store.
    key: str = ""
    # What staff wrote beside the hours late.
    late_comment: str = ""

    @classmethod
    def of(cls, result: Result, questions: dict[str, Question]) -> "Scorecard":
        """The standing of one submission on its own, with no staff marks or lateness."""
        scores = tuple(Score(id_, each, result.outcomes[id_]) for id_, each in questions.items())
        return cls("", "", scores, notes=result.notes, collaborators=result.collaborators)

    def without_hidden(self, settings: Settings) -> "Scorecard":
        """This very card, if no question is hidden."""
        kept = tuple(s for s in self.scores if settings.visibility_of(s.question) != "hidden")
        return self if len(kept) == len(self.scores) else replace(self, scores=kept)

    @cached_property
    def status(self) -> Status:
        if self.is_missing:
            return "missing"
        open_scores = [score for score in self.scores if score.points is None]
        if any(score.outcome.state == "error" for score in open_scores):
            return "error"
        is_stale = any(score.mark.is_stale for score in self.scores)
        return "review" if open_scores or is_stale or self.penalty.factor is None else "graded"

    @cached_property
    def earned(self) -> Fraction:
        """The points decided so far, with extra credit, before lateness."""
        return sum_of(score.points for score in self.scores)

    @cached_property
    def total(self) -> Fraction:
        return self.penalty.apply(self.earned, self.maximum)

    @property
    def reported_total(self) -> Fraction | None:
        """None where the grader failed, as any number would then be too low."""
        return None if self.status == "error" else self.total

    @cached_property
    def maximum(self) -> Fraction:
        return maximum_of([score.question for score in self.scores])

    @cached_property
    def extra_credit(self) -> Fraction:
        return sum_of(score.points for score in self.scores if score.question.extra_credit)

    @cached_property
    def pending(self) -> Fraction:
        """The points still open."""
        return sum_of(score.question.points for score in self.scores if score.points is None)


def maximum_of(questions: list[Question]) -> Fraction:
    """Leaves extra credit out, unless that is all there is."""
    regular = sum_of(each.points for each in questions if not each.extra_credit)
    return regular or sum_of(each.points for each in questions)


def rounded(points: Fraction) -> float:
    """The one rounding that points get: half up, to two decimals."""
    top, bottom = points.as_integer_ratio()
    return (top * 200 // bottom + 1) // 2 / 100


def shown(points: Fraction) -> str:
    return f"{rounded(points):.2f}".rstrip("0").rstrip(".")


def sum_of(points: Iterable[Fraction | None]) -> Fraction:
    # Fraction's own addition reduces at every step, and is several times slower.
    ratios = [each.as_integer_ratio() for each in points if each is not None]
    common = math.lcm(*(denominator for _, denominator in ratios))
    return Fraction(sum(top * (common // bottom) for top, bottom in ratios), common)
