"""What every output says about a score."""

from autograder.assignment.settings import Question
from autograder.model import Score, Scorecard, joined, shown


def standing_of(score: Score) -> str:
    """The word that the pages colour it by."""
    if score.points is None:
        return "error" if score.outcome.state == "error" else "waiting"
    if score.mark.points is None:  # By credit, since the question may be worth no points.
        earned, possible = score.outcome.credit.as_integer_ratio()
        return "full" if earned >= possible else "partial" if earned else "zero"
    return (
        "full" if score.points >= score.question.points else "partial" if score.points else "zero"
    )


def title_of(id_: str, question: Question) -> str:
    title = f"{id_}: {question.title}" if question.title else id_
    return f"{title} (extra credit)" if question.extra_credit else title


def verdict_of(score: Score) -> str:
    """The words that go with the points, and are as secret as they are."""
    waits = score.points is None and score.outcome.state == "review"
    return joined(
        "Waits for staff." if waits else "",
        "Marked by staff." if score.mark.points is not None else "",
        reason_of(score),
        *(f"Rubric: {item.text}" for item in score.mark.items),
        *(f"Not earned: {item.text}" for item in score.mark.missed),
        score.mark.comment,
    )


def reason_of(score: Score) -> str:
    """The grader's words. Beside a mark they stay only if both say that the work falls short."""
    outcome, mark = score.outcome, score.mark
    if mark.points is None or mark.is_stale:
        return outcome.feedback
    # Code that waits for staff has failed. A written answer that waits has not been judged.
    is_judged = outcome.state == "graded" or score.question.is_code
    if is_judged and outcome.credit < 1 and mark.points < score.question.points:
        return outcome.feedback.replace(" Staff will decide.", "")
    return ""


def notice_of(score: Score) -> str:
    """That work could not be found or read explains a mark of 0, and no other."""
    outcome, mark = score.outcome, score.mark
    is_overtaken = mark.points is not None and not mark.is_stale
    return "" if is_overtaken and (mark.points or outcome.state == "error") else outcome.notice


def provisional_note(card: Scorecard) -> str:
    if card.status == "error":
        return "PROVISIONAL: the grader failed on part of this submission. Staff will regrade it."
    if card.status != "review":
        return ""
    if card.pending:
        return f"PROVISIONAL: {shown(card.pending)} points wait for staff."
    return "PROVISIONAL: staff have something to decide."
