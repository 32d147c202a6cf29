"""What staff alone are told about a score. Nothing here may reach a student's page."""

from fractions import Fraction

from autograder.assignment.settings import Question
from autograder.model import Mark, Outcome, shown


def flag_of(mark: Mark) -> str:
    if not mark.is_stale:
        return ""
    return "Markers disagree" if mark.points is None else "Changed since it was marked"


def suggested_points(outcome: Outcome, question: Question) -> Fraction | None:
    credit = outcome.suggestion.credit if outcome.suggestion else None
    return None if credit is None else credit * question.points


def suggestion_of(outcome: Outcome, question: Question) -> str:
    if not outcome.suggestion:
        return ""
    points = suggested_points(outcome, question)
    amount = "" if points is None else f"{shown(points)} of {shown(question.points)}."
    words = " ".join(filter(None, [amount, outcome.suggestion.feedback]))
    return words and f"Suggestion: {words}"
