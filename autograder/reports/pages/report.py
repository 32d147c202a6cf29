"""report.html. The overview is plain HTML; the long lists are drawn by the browser, in pages."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, get_args

from autograder.assignment.folder import Assignment
from autograder.assignment.late import Penalty, percent
from autograder.assignment.rubric import Criterion, Rubric, read_rubric
from autograder.assignment.times import time_shown
from autograder.model import Score, Scorecard, Status, maximum_of, rounded
from autograder.reports import overview
from autograder.reports.alike import once_per_score
from autograder.reports.changes import Changes
from autograder.reports.pages.document import TEMPLATES, framed, macros_of
from autograder.reports.pages.excerpts import Excerpt
from autograder.reports.pages.typesetting.prose import prose
from autograder.reports.pages.work import Stored, code_of, model_answers_of, prompts_of
from autograder.reports.staff_wording import flag_of, suggestion_of
from autograder.reports.wording import standing_of


def report_page(
    cards: Sequence[Scorecard],
    assignment: Assignment,
    feedback_links: Sequence[str],
    changes: Sequence[Changes] = (),
    stored: Stored | None = None,
    criteria: Mapping[str, Sequence[Criterion]] = {},
) -> Iterator[str]:
    """In pieces. `feedback_links` are in the order of `cards`, and `changes` newest first.

    `criteria` are the rubric items as markers have left them, by question.
    """
    questions, settings = assignment.questions, assignment.settings
    columns = overview.by_question(cards, list(questions))
    maximum = maximum_of(list(questions.values()))
    to_read = _piles(columns)
    data = _student_data(cards, feedback_links) | {
        "maximum": rounded(maximum),
        "questions": [
            {"id": id_, "title": each.title, "points": rounded(each.points)}
            for id_, each in questions.items()
        ],
    }
    places = {card.student: place for place, card in enumerate(cards)}

    def rubric_of(id_: str) -> Rubric:
        written = read_rubric(questions[id_].rubric, questions[id_].points)
        return replace(written, criteria=tuple(criteria.get(id_, written.criteria)))

    body = TEMPLATES.get_template("report.html").generate(
        heading=settings.title,
        written=time_shown(datetime.now().replace(second=0).astimezone()),
        cards=cards,
        questions=questions,
        maximum=maximum,
        statuses={
            status: [student for student, card in enumerate(cards) if card.status == status]
            for status in get_args(Status)
        },
        distribution=overview.distribution(cards),
        rates={id_: overview.rates(column) for id_, column in columns.items()},
        mistakes=overview.mistakes(columns),
        leaderboards=overview.leaderboards(columns, questions),
        wrong_answers=overview.wrong_answers(columns),
        faults=overview.faults(columns),
        runs=overview.regrades(changes),
        places_of=lambda ids: [places[id_] for id_ in ids if id_ in places],
        piles=to_read,
        code_of=lambda student, score: code_of(cards[student].key, score.id, settings, stored),
        pictures=_pictures(to_read, stored.picture) if stored else (),
        prompts=prompts_of(assignment),
        rubric_of=rubric_of,
        model_answers=model_answers_of(assignment),
        # Without a `<`, nothing in it can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
    )
    return framed("report", f"{settings.title}: report", body)


# The table of students, and each one's details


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


def _student_data(cards: Sequence[Scorecard], feedback_links: Sequence[str]) -> dict[str, object]:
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
    for_marker = _is_for_marker(score)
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


# The reading view: for each question, the answers that a person must read


@dataclass(frozen=True)
class _Pile:
    question: str
    # In the order of the students.
    answers: list[tuple[int, Score]]

    @property
    def waiting(self) -> int:
        return sum(_is_waiting(score) for _, score in self.answers)

    def packed(self, code_of: Callable[[int, Score], Excerpt | None]) -> str:
        """Deflated JSON in base 64, made only as it is written, and an answer at a time.

        MathML is many times the size of its LaTeX, and the browser unpacks only one pile.
        """
        deflater = zlib.compressobj(level=1)
        answers = (json.dumps(_answer(*each, code_of(*each))) for each in self.answers)
        parts = [
            deflater.compress(f"{',' if place else '['}{answer}".encode())
            for place, answer in enumerate(answers)
        ]
        return b64encode(b"".join([*parts, deflater.compress(b"]"), deflater.flush()])).decode()


def _is_for_marker(score: Score) -> bool:
    is_proof = score.question.is_for_staff and bool(score.outcome.answer)
    return is_proof or score.outcome.state == "review" or score.mark.is_stale


def _piles(columns: dict[str, overview.Column]) -> list[_Pile]:
    found = []
    for question, column in columns.items():
        to_read = {
            n: score for score, students in column if _is_for_marker(score) for n in students
        }
        if to_read:
            found.append(_Pile(question, sorted(to_read.items())))
    return found


def _pictures(piles: list[_Pile], fetch: Callable[[bytes], bytes]) -> Iterator[tuple[str, str]]:
    """Each once, by its name in the store, and in base 64. Only one is in memory at a time."""
    drawn = (each for pile in piles for _, s in pile.answers for each in s.outcome.pictures)
    for held in dict.fromkeys(drawn):
        yield held.decode(), b64encode(fetch(held)).decode()


def _is_waiting(score: Score) -> bool:
    return score.points is None or score.mark.is_stale


def _answer(student: int, score: Score, code: Excerpt | None) -> dict[str, object]:
    parts = macros_of("parts.html")
    outcome, mark, text = score.outcome, score.mark, score.answer
    suggestion = suggestion_of(outcome, score.question)
    return {
        "student": student,
        "html": parts.excerpt(code) if code else prose(text),
        "pictures": [held.decode() for held in outcome.pictures],
        "source": text,
        "reading": outcome.reading,
        "remarks": list(
            filter(None, (suggestion, outcome.notice, outcome.feedback, outcome.for_staff))
        ),
        "points": None if score.points is None else rounded(score.points),
        "items": parts.rubric(mark.items) if mark.items else "",
        "comment": mark.comment and parts.comment(mark.comment),
        "flag": flag_of(mark),
        "is_waiting": _is_waiting(score),
    }
