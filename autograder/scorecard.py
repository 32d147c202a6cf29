"""A student's standing. Every output is a pure function of it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from autograder.assignment.settings import Question, Settings
from autograder.lateness import Penalty
from autograder.result import Outcome, Result

Status = Literal["graded", "review", "missing", "error"]


@dataclass(frozen=True)
class Mark:
    """What staff entered for one question. Blank points decide nothing."""

    points: Fraction | None = None
    comment: str = ""
    # The answer has changed since it was marked.
    is_stale: bool = False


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
