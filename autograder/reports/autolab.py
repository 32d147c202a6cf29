"""A scorecard as an Autolab job's output: text, a line of formatted feedback, a line of scores.

The student sees all of it at once, scores included, so it holds no verdict that is withheld.
"""

import json
import re
import textwrap

from autograder.assignment.folder import Assignment
from autograder.model import Score, Scorecard, joined, rounded, shown
from autograder.reports.terminal import plain
from autograder.reports.visibility import (
    is_withheld,
    known_at,
    leaderboard_columns,
    leaderboard_values,
    readings,
)
from autograder.reports.wording import provisional_note, title_of, verdict_of

_LAST = 1e99


def job_output(card: Scorecard, assignment: Assignment) -> str:
    settings = assignment.settings
    known = known_at(card, settings)
    scores = {each.id: each for each in known.scores if not is_withheld(each.question, settings)}
    withheld = [id_ for id_ in assignment.questions if id_ not in scores]
    text = joined(
        *card.notes,
        *map(_paragraph, scores.values()),
        f"Total: {shown(known.earned)}" if scores else "",
        f"Not shown yet: {', '.join(withheld)}." if withheld else "",
        *readings(card, settings),
        provisional_note(known),
    )
    result: dict[str, object] = {"scores": _points(scores, assignment)}
    if scoreboard := _scoreboard(card, assignment):
        result["scoreboard"] = scoreboard
    return f"{plain(text)}\n{_line(_feedback(scores, assignment))}\n{_line(result)}\n"


def no_scores_line(assignment: Assignment) -> str:
    """A last line that leaves every problem unscored."""
    return _line({"scores": _points({}, assignment)})


def column_specification(assignment: Assignment) -> str:
    """What staff enter on Autolab's page for the scoreboard."""
    columns = [
        {"hdr": question.title or id_} | ({"asc": 1} if question.leaderboard == "lowest" else {})
        for id_, question in leaderboard_columns(assignment).items()
    ]
    return json.dumps({"scoreboard": columns})


def _scoreboard(card: Scorecard, assignment: Assignment) -> list[float]:
    """Autolab would rank an empty cell as 0, which leads where the lowest is best."""
    values = leaderboard_values(card, assignment)
    return [
        values.get(id_, _LAST if question.leaderboard == "lowest" else -_LAST)
        for id_, question in leaderboard_columns(assignment).items()
    ]


def _paragraph(score: Score) -> str:
    points = "?" if score.points is None else shown(score.points)
    heading = f"{points}/{shown(score.question.points)}  {title_of(score.id, score.question)}"
    return joined(heading, textwrap.indent(_hint(score), "    "))


def _hint(score: Score) -> str:
    return plain(joined(score.outcome.notice, verdict_of(score)))


def _feedback(scores: dict[str, Score], assignment: Assignment) -> dict[str, object]:
    stages: dict[str, dict[str, object]] = {}
    for name, section in assignment.sections.items():
        for score in (scores[id_] for id_ in section.questions if id_ in scores):
            test = {"passed": score.points == score.question.points, "hint": _hint(score)}
            stages.setdefault(f"Section {name}", {})[score.id.lstrip("_")] = test
    return {"_presentation": "semantic", "stages": list(stages), **stages}


def _points(scores: dict[str, Score], assignment: Assignment) -> dict[str, float | None]:
    """A problem that is left out stays unscored. With all left out, Autolab would give each 0."""
    decided: dict[str, float | None] = {
        id_: rounded(each.points) for id_, each in scores.items() if each.points is not None
    }
    # Null is stored as no score, over any that is there: so not on one that staff mark by hand.
    first = min(assignment.questions, key=lambda id_: assignment.questions[id_].is_for_staff)
    return decided or {first: None}


def _line(value: object) -> str:
    """Autolab quotes any word before a colon, even in a string, so those colons are escaped."""
    return re.sub(r"(?<=[a-zA-Z0-9]):", r"\\u003a", json.dumps(value))
