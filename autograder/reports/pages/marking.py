"""The report's reading view: for each question, the answers that a person must read."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.model import Score, rounded
from autograder.reports.overview import Column
from autograder.reports.pages.document import macros_of
from autograder.reports.pages.excerpts import Excerpt
from autograder.reports.pages.typesetting.prose import prose
from autograder.reports.staff_wording import flag_of, suggestion_of


@dataclass(frozen=True)
class Pile:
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


def is_for_marker(score: Score) -> bool:
    is_proof = score.question.is_for_staff and bool(score.outcome.answer)
    return is_proof or score.outcome.state == "review" or score.mark.is_stale


def piles(columns: dict[str, Column]) -> list[Pile]:
    found = []
    for question, column in columns.items():
        to_read = {n: score for score, students in column if is_for_marker(score) for n in students}
        if to_read:
            found.append(Pile(question, sorted(to_read.items())))
    return found


def pictures(piles: list[Pile], fetch: Callable[[bytes], bytes]) -> Iterator[tuple[str, str]]:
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
