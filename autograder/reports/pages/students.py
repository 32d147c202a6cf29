"""The data behind the report's table of students, and each one's details."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.assignment.late import Penalty, percent
from autograder.model import Score, Scorecard, rounded
from autograder.reports.alike import once_per_score
from autograder.reports.pages.marking import is_for_marker
from autograder.reports.staff_wording import flag_of, suggestion_of
from autograder.reports.standing import standing_of


class _Detail(NamedTuple):
    standing: str
    points: float | None
    is_for_marker: bool
    is_marked: bool
    flag: str
    answer: str
    reading: str
    notice: str
    feedback: str
    for_staff: str
    suggestion: str
    items: tuple[str, ...]
    comment: str


def student_data(cards: Sequence[Scorecard], feedback_links: Sequence[str]) -> dict[str, object]:
    """Most of a class's outcomes are alike, so each is stored once and referred to by number."""
    details: dict[_Detail, int] = {}
    number_of = once_per_score(lambda score: details.setdefault(_detail(score), len(details)))
    students = [
        {
            "id": card.student,
            "name": card.name,
            "feedback": link,
            "status": card.status,
            "total": None if card.reported_total is None else rounded(card.total),
            "extra_credit": rounded(card.extra_credit),
            "pending": rounded(card.pending),
            "lateness": _lateness(card.penalty),
            "late_note": card.penalty.note,
            "late_comment": card.late_comment,
            "collaborators": card.collaborators,
            "notes": card.notes,
            "details": list(map(number_of, card.scores)),
        }
        for card, link in zip(cards, feedback_links, strict=True)
    ]
    return {"students": students, "fields": _Detail._fields, "details": list(details)}


def _lateness(penalty: Penalty) -> str:
    if penalty.cap is not None:
        return f"capped at {percent(penalty.cap)}"
    if penalty.factor is None:
        return "ask how late"
    return "" if penalty.factor == 1 else f"× {percent(penalty.factor)}"


def _detail(score: Score) -> _Detail:
    outcome, mark = score.outcome, score.mark
    for_marker = is_for_marker(score)
    return _Detail(
        standing_of(score),
        None if score.points is None else rounded(score.points),
        for_marker,
        mark.points is not None,
        flag_of(mark),
        "" if for_marker else outcome.answer,  # The reading view has it.
        outcome.reading,
        outcome.notice,
        outcome.feedback,
        outcome.for_staff,
        suggestion_of(outcome, score.question),
        tuple(item.text for item in mark.items),
        mark.comment,
    )
