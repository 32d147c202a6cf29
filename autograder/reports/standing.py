"""How one question went, as the word that the pages colour it by."""

from typing import Literal

from autograder.model import Score

Standing = Literal["full", "partial", "zero", "waiting", "error"]


def standing_of(score: Score) -> Standing:
    if score.points is None:
        return "error" if score.outcome.state == "error" else "waiting"
    if score.mark.points is None:  # By credit, since the question may be worth no points.
        earned, possible = score.outcome.credit.as_integer_ratio()
        return "full" if earned >= possible else "partial" if earned else "zero"
    return (
        "full" if score.points >= score.question.points else "partial" if score.points else "zero"
    )
