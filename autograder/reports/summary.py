"""A class for the terminal: how it did, and what a regrade changed."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich import box
from rich.table import Table
from rich.text import Text

from autograder.model import Scorecard, Status, shown
from autograder.reports.changes import Changes
from autograder.reports.overview import Column, by_question, distribution, mistakes, rates
from autograder.reports.sheets import points_cell
from autograder.reports.terminal import plain

_MAX_STUDENTS_SHOWN = 40
_MAX_MISTAKES_SHOWN = 5
_STYLES: dict[Status, str] = {
    "graded": "green",
    "review": "yellow",
    "missing": "dim",
    "error": "bold red",
}
_CHANGE_STYLES = {"Lost": "bold red", "Undecided again": "bold yellow", "Gained": "bold green"}


def line(text: str, style: str = "") -> Text:
    return Text(plain(text), style)


def class_summary(cards: Sequence[Scorecard], title: str) -> Iterator[Text | Table]:
    yield line(f"\n{title}", "bold")
    handed_in = [card for card in cards if not card.is_missing]
    columns = by_question(handed_in, [score.id for score in cards[0].scores]) if handed_in else {}
    if columns:
        yield _questions_table(columns)
    if len(cards) <= _MAX_STUDENTS_SHOWN:
        yield _students_table(cards)
    made = {(m.question, g.text): len(g.students) for m in mistakes(columns) for g in m.named}
    if made:
        yield line("Commonest mistakes", "bold")
        for (question, mistake), count in Counter(made).most_common(_MAX_MISTAKES_SHOWN):
            yield line(f"{count:5}  {question}: {' '.join(mistake.split())[:100]}")
        yield line("")
    statuses = Counter(card.status for card in cards)
    counts = ", ".join(f"{statuses[status]} {status}" for status in _STYLES if statuses[status])
    yield line(f"{len(cards)} students: {counts}.", "bold")
    if totals := distribution(cards):
        mean, median = shown(totals.mean), shown(totals.median)
        so_far = " so far" if statuses["review"] else ""
        yield line(f"Mean {mean} and median {median}{so_far}, out of {shown(cards[0].maximum)}.")
    if late := [card for card in handed_in if card.total < card.earned]:
        spent = sum(not card.total for card in late)
        of_whom = f", of whom {spent} lost all their points" if spent else ""
        yield line(f"Students with a late penalty: {len(late)}{of_whom}.")


def changes_summary(changes: Changes) -> Iterator[Text]:
    for kind, group in changes.by_kind().items():
        yield line(f"{kind} since the last run:", _CHANGE_STYLES[kind])
        for each in group:
            yield line(
                f"  {each.column} {each.old} -> {each.new or '?'}: {', '.join(each.students)}"
            )
    if changes.decided:
        yield line(f"Scores that were waiting and are now decided: {changes.decided}.")
    if changes.gone:
        yield line(f"No longer in the class: {', '.join(changes.gone)}.", "yellow")
    elif not (changes.moved or changes.decided):
        yield line("No score has changed since the last run.")


def ending(cards: Sequence[Scorecard], graded: int, found: int, out: Path) -> Iterator[Text]:
    failed = [card for card in cards if card.status == "error"]
    if failed:
        score = next(s for s in failed[0].scores if s.points is None and s.outcome.state == "error")
        names = ", ".join(card.student for card in failed)
        yield line(
            f"The grader itself failed, so there is no total for: {names}.", _STYLES["error"]
        )
        yield line(
            f"{failed[0].student}, {score.id}: {score.outcome.for_staff or score.outcome.notice}"
        )
    scores = [score for card in cards for score in card.scores]
    flagged = [score.mark for score in scores if score.mark.is_stale]
    unmarked = (s for s in scores if s.points is None and not s.mark.is_stale)
    counts = {
        "to mark": sum(score.outcome.state == "review" for score in unmarked),
        "flagged as changed since marked": sum(mark.points is not None for mark in flagged),
        "with different marks": sum(mark.points is None for mark in flagged),
        "late by an unknown time": sum(card.penalty.factor is None for card in cards),
    }
    if waiting := ", ".join(f"{count} {what}" for what, count in counts.items() if count):
        yield line(f"Waiting in {out / 'marks.csv'}: {waiting}.", "yellow")
        quoted = shlex.quote(out.as_posix())
        yield line(f"To mark in the browser, run: autograder mark {quoted}", "yellow")
    if any(score.outcome.state == "unchecked" for score in scores):
        yield line("Some work has no result yet. Grade the whole class without --only.", "yellow")
    rest = "; the rest are unchanged, identical or empty" if graded < found else ""
    yield line(f"Graded {graded} of {found} submission{'s' * (found != 1)}{rest}.")
    yield line(f"See {out / 'grades.csv'} and {out / 'report.html'}.")


def _questions_table(columns: dict[str, Column]) -> Table:
    table = _table(["question"], ["mean", "out of", "full marks", "blank", "undecided"])
    for id_, column in columns.items():
        maximum, found = column[0][0].question.points, rates(column)
        counts = {kind: len(students) for kind, students in found.students.items()}
        mean = points_cell(found.mean and found.mean * maximum)
        full = f"{counts['full']} of {found.decided}" if found.decided else ""
        rest = (str(each or "") for each in (counts["blank"], counts["waiting"] + counts["error"]))
        table.add_row(id_, mean, shown(maximum), full, *rest)
    return table


def _students_table(cards: Sequence[Scorecard]) -> Table:
    has_names = any(card.name not in ("", card.student) for card in cards)
    table = _table(["student", *["name"] * has_names, "status"], ["total", "pending"])
    for card in cards:
        total = points_cell(card.reported_total)
        status = Text(card.status, _STYLES[card.status])
        who = map(line, [card.student, *[card.name] * has_names])
        table.add_row(*who, status, total, points_cell(card.pending or None))
    return table


def _table(words: Sequence[str], numbers: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD)
    for header in words:
        table.add_column(header, overflow="fold")
    for header in numbers:
        table.add_column(header, justify="right")
    return table
