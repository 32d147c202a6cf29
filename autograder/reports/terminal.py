"""One submission's result on the terminal."""

import re
import textwrap
from fractions import Fraction

import click

from autograder.assignment.folder import Assignment
from autograder.model import Score, Scorecard, joined, shown
from autograder.reports.wording import provisional_note, verdict_of

# Control characters, those that reorder text, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Users' text, made unable to steer a terminal."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def scorecard_text(card: Scorecard, assignment: Assignment) -> str:
    rows = {}
    for score in card.scores:
        outcome, maximum = score.outcome, shown(score.question.points)
        if score.points is None:
            label, colour = f"?/{maximum}", "yellow"
        else:
            label = f"{shown(score.points)}/{maximum}"
            colour = "green" if score.points == score.question.points else "red"
        rows[score.id] = label, colour, joined(outcome.notice, verdict_of(score), outcome.for_staff)
    extra = f", with {shown(card.extra_credit)} of extra credit" if card.extra_credit else ""
    total = click.style(f"\nTotal: {shown(card.total)} of {shown(card.maximum)}{extra}", bold=True)
    remarks = plain(joined(card.penalty.note, provisional_note(card)))
    return joined(_rows_text(rows, card, assignment), total, remarks)


def self_check_text(card: Scorecard, assignment: Assignment) -> str:
    rows = {score.id: self_check_row(score) for score in card.scores}
    code = [score for score in card.scores if score.question.is_code]
    checked = sum(
        (each.question.points * (1 - each.outcome.unchecked) for each in code), Fraction()
    )
    unchecked = sum(each.question.points * each.outcome.unchecked for each in card.scores)
    passed = sum((each.question.points * each.outcome.credit for each in code), Fraction())
    lines = [_rows_text(rows, card, assignment), ""]
    if code:
        line = f"The public cases pass for {shown(passed)} of {shown(checked)} points of code."
        lines.append(click.style(f"{line} Grading adds hidden cases.", bold=True))
    if unchecked:
        lines.append(f"Not checked here: {shown(Fraction(unchecked))} points.")
    if failing := sum(map(needs_work, card.scores)):
        lines.append(
            click.style(f"To mend or to do: {failing} of {len(card.scores)} questions.", fg="red")
        )
    return "\n".join(lines)


def needs_work(score: Score) -> bool:
    return score.outcome.credit + score.outcome.unchecked < 1


def self_check_row(score: Score) -> tuple[str, str, str]:
    """A label, its colour, and the explanation."""
    outcome = score.outcome
    text = joined(outcome.notice, outcome.feedback, outcome.for_staff)
    if outcome.state == "unchecked":
        if outcome.reading:
            return "read", "cyan", f"Read as: {outcome.reading}"
        return "not checked", "cyan", ""
    if not needs_work(score):
        return "pass", "green", text
    if outcome.is_blank:
        return "to do", "red", text
    if outcome.state == "review" and outcome.notice and not (outcome.answer or outcome.feedback):
        return "not found", "red", text
    if outcome.state == "graded" or (outcome.state == "review" and score.question.is_code):
        return "FAIL", "red", text
    return (
        {"review": "UNREADABLE", "blocked": "blocked"}.get(outcome.state, "ERROR"),
        "yellow",
        text,
    )


def _rows_text(
    rows: dict[str, tuple[str, str, str]], card: Scorecard, assignment: Assignment
) -> str:
    lines = [plain(note) for note in card.notes]
    id_width = max(map(len, rows))
    width = max(len(label) for label, _, _ in rows.values())
    for name, section in assignment.sections.items():
        heading = f"{name}: {section.title}" if section.title else name
        lines += ["", click.style(plain(heading), bold=True)]
        own = {id_: rows[id_] for id_ in section.questions if id_ in rows}
        if len(own) > 1 and len(texts := {text for *_, text in own.values()}) == 1:
            # The same words for a whole section, such as a missing file, are said once.
            lines += [textwrap.indent(plain(text), "  ") for text in texts if text]
            own = {id_: (label, colour, "") for id_, (label, colour, _) in own.items()}
        for id_, (label, colour, text) in own.items():
            start = f"  {click.style(label.rjust(width), fg=colour)}  "
            if len(text) <= 60 and "\n" not in text:
                lines.append(f"{start}{id_:{id_width}}  {plain(text)}".rstrip())
            else:
                lines += [start + id_, textwrap.indent(plain(text), " " * (width + 6))]
    return "\n".join(lines)
