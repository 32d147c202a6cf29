"""What a student may know of a scorecard before all its verdicts are shown.

Even that a question is still open can give its key away: a key may be undecided, or fail, only on
an answer that is nearly right. So a platform's totals and labels are all worked out from here.
"""

import dataclasses
import math
import re
from collections.abc import Iterator
from typing import get_args

from msgspec.structs import replace

from autograder.assignment.folder import Assignment
from autograder.assignment.settings import Question, Settings, Visibility
from autograder.model import UNANSWERED, Outcome, Score, Scorecard

# In the order in which they are shown.
STAGES: tuple[Visibility, ...] = get_args(Visibility)
_LATER = {stage: STAGES[place + 1 :] for place, stage in enumerate(STAGES)}
_STAND_IN_NOTE = r"Graded with a correct .* in place of yours\."


def is_withheld(question: Question, settings: Settings, stage: Visibility = "visible") -> bool:
    return settings.visibility_of(question) in _LATER[stage]


def known_at(card: Scorecard, settings: Settings, stage: Visibility = "visible") -> Scorecard:
    """The verdicts shown by then, and those withheld questions that are open whatever the key."""
    scores = []
    for score in card.scores:
        if not is_withheld(score.question, settings, stage):
            scores.append(without_secrets(score, settings))
        elif score.points is None and _waits_whatever_the_key(score):
            scores.append(Score(score.id, score.question, Outcome("review")))
    return dataclasses.replace(card, scores=tuple(scores))


def without_secrets(score: Score, settings: Settings) -> Score:
    """For a stand-in to be needed, a function must have failed; and that verdict may come later."""
    if not (score.question.depends_on and score.outcome.feedback):
        return score
    stage = settings.visibility_of(score.question)
    dependencies = _dependencies(score.id, settings)
    if not any(is_withheld(each, settings, stage) for each in dependencies):
        return score
    # Where a question has several checks, the note may be all that is said of one that passed.
    feedback = re.sub(f"(?<=”: ){_STAND_IN_NOTE}", "passed.", score.outcome.feedback)
    feedback = re.sub(f"\n?{_STAND_IN_NOTE}", "", feedback)
    return dataclasses.replace(score, outcome=replace(score.outcome, feedback=feedback))


def readings(card: Scorecard, settings: Settings) -> list[str]:
    """What can be said at once of the withheld questions: how each was read, or that it was not."""
    by_text: dict[str, list[str]] = {}
    for score in card.scores:
        outcome = score.outcome
        text = safe_notice(outcome) or (outcome.reading and f"Read as {outcome.reading}")
        if text and is_withheld(score.question, settings):
            by_text.setdefault(text, []).append(score.id)
    return [f"{', '.join(ids)}: {text}" for text, ids in by_text.items()]


def safe_notice(outcome: Outcome) -> str:
    """That the grader failed is the one notice that can depend on a key."""
    return "" if outcome.state == "error" else outcome.notice


def leaderboard_columns(assignment: Assignment) -> dict[str, Question]:
    """A leaderboard is shown at once, so it has no column that rests on a withheld verdict."""
    settings = assignment.settings
    return {
        id_: question
        for id_, question in assignment.questions.items()
        if question.leaderboard
        and not any(is_withheld(q, settings) for q in (question, *_dependencies(id_, settings)))
    }


def leaderboard_values(card: Scorecard, assignment: Assignment) -> dict[str, float]:
    """By id. What was reached with the reference standing in is not the student's own."""
    columns = leaderboard_columns(assignment)
    outcomes = {score.id: score.outcome for score in card.scores if score.id in columns}
    return {
        id_: outcome.metric
        for id_, outcome in outcomes.items()
        if outcome.metric is not None and math.isfinite(outcome.metric) and not outcome.stood_in
    }


def _waits_whatever_the_key(score: Score) -> bool:
    if score.outcome.notice == UNANSWERED:
        return False
    is_proof = score.question.is_for_staff and not score.question.is_code
    return is_proof or (score.outcome.state == "review" and bool(score.outcome.notice))


def _dependencies(id_: str, settings: Settings) -> Iterator[Question]:
    return (settings.questions[each] for each in settings.dependencies[id_])
