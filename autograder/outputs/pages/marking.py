"""The report's reading view: for each question, the answers that a person must read."""

import json
import zlib
from base64 import b64encode
from dataclasses import dataclass

from autograder.outputs.pages.overview import Column
from autograder.outputs.pages.typesetting.prose import prose
from autograder.scorecard import Score, rounded


@dataclass(frozen=True)
class Pile:
    question: str
    size: int
    waiting: int
    # Deflated JSON in base 64. MathML is many times the size of its LaTeX, and the browser
    # unpacks only the pile that is being read.
    packed: str


def is_for_marker(score: Score) -> bool:
    is_proof = score.question.is_for_staff and bool(score.outcome.answer)
    return is_proof or score.outcome.state == "review" or score.mark.is_stale


def piles(columns: dict[str, Column]) -> list[Pile]:
    found = []
    for question, column in columns.items():
        if answers := [
            _answer(student, score) for student, score in column if is_for_marker(score)
        ]:
            waiting = sum(1 for answer in answers if answer["is_waiting"])
            packed = b64encode(zlib.compress(json.dumps(answers).encode(), level=1)).decode()
            found.append(Pile(question, len(answers), waiting, packed))
    return found


def _answer(student: int, score: Score) -> dict[str, object]:
    outcome, mark = score.outcome, score.mark
    return {
        "student": student,
        "html": prose(outcome.answer),
        "source": outcome.answer,
        "reading": outcome.reading,
        "remarks": [text for text in (outcome.notice, outcome.feedback, outcome.for_staff) if text],
        "points": None if score.points is None else rounded(score.points),
        "comment": mark.comment,
        "is_stale": mark.is_stale,
        "is_waiting": score.points is None or mark.is_stale,
    }
