"""report.html. The overview is plain HTML; the long lists are drawn by the browser, in pages."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import get_args

from autograder.assignment.folder import Assignment
from autograder.assignment.rubric import Criterion, Rubric, read_rubric
from autograder.assignment.times import time_shown
from autograder.model import Scorecard, Status, maximum_of, rounded
from autograder.reports import overview
from autograder.reports.changes import Changes
from autograder.reports.pages.document import TEMPLATES, framed
from autograder.reports.pages.marking import pictures, piles
from autograder.reports.pages.students import student_data
from autograder.reports.pages.work import Stored, code_of, model_answers_of, prompts_of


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
    to_read = piles(columns)
    data = student_data(cards, feedback_links) | {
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
        pictures=pictures(to_read, stored.picture) if stored else (),
        prompts=prompts_of(assignment),
        rubric_of=rubric_of,
        model_answers=model_answers_of(assignment),
        # Without a `<`, nothing in it can close the element that holds it.
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
    )
    return framed("report", f"{settings.title}: report", body)
