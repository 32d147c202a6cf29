"""What the class did as a whole. Students are named by their place in the list of scorecards."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from autograder.assignment.settings import Question
from autograder.assignment.times import time_shown
from autograder.model import Outcome, Score, Scorecard, rounded, sum_of
from autograder.reports.alike import identity
from autograder.reports.changes import Changes
from autograder.reports.wording import standing_of

MAX_BINS = 20
MAX_WRONG_ANSWERS = 4
# Fewer who agree are no reason to doubt a key.
QUORUM = 3

# One question's different scores, each with the students who have it.
Column = list[tuple[Score, list[int]]]


@dataclass
class Group:
    """Students with something in common, and the first one's outcome as an example."""

    text: str
    outcome: Outcome
    students: list[int] = field(default_factory=list)


class Bin(NamedTuple):
    start: int
    end: int
    students: list[int]


class Distribution(NamedTuple):
    bins: list[Bin]
    mean: Fraction
    median: Fraction
    lowest: Fraction
    highest: Fraction


class Rates(NamedTuple):
    """How one question went. Blank answers are no part of the decided work."""

    # By standing, or "blank".
    students: dict[str, list[int]]
    decided: int
    # The share of the points that the decided work earned.
    mean: Fraction | None


class Mistakes(NamedTuple):
    question: str
    named: list[Group]
    # Those whose mistake has no name, and is nobody else's.
    others: list[int]


class Leaderboard(NamedTuple):
    question: str
    # The rank, the student and the metric, best first. Equals share a rank.
    places: list[tuple[int, int, float]]
    # Those who reached their metric with the reference standing in.
    unranked: list[int]


class WrongAnswers(NamedTuple):
    question: str
    groups: list[Group]
    right: int

    @property
    def is_key_in_doubt(self) -> bool:
        """More students agree on one wrong answer than gave a right one."""
        return len(self.groups[0].students) >= max(QUORUM, self.right + 1)


def by_question(cards: Sequence[Scorecard], ids: Sequence[str]) -> dict[str, Column]:
    """The scores of those who handed something in."""
    columns: dict[str, Column] = {id_: [] for id_ in ids}
    alike: dict[object, list[int]] = {}
    for student, card in enumerate(cards):
        for score in () if card.is_missing else card.scores:
            if (students := alike.get(key := identity(score))) is None:
                students = alike[key] = []
                columns[score.id].append((score, students))
            students.append(student)
    return columns


def distribution(cards: Sequence[Scorecard]) -> Distribution | None:
    totals = {
        student: card.total
        for student, card in enumerate(cards)
        if card.status in ("graded", "review")
    }
    if not totals:
        return None
    points = sorted(totals.values(), key=float)
    top = max(rounded(points[-1]), rounded(cards[0].maximum))
    widths = (step * 10**power for power in count() for step in (1, 2, 5))
    width = next(each for each in widths if top <= each * MAX_BINS)
    bins = [Bin(start, start + width, []) for start in range(0, int(top) + 1, width)]
    for student, total in totals.items():
        bins[int(rounded(total) // width)].students.append(student)
    middle = len(points) // 2
    mean, median = sum_of(points) / len(points), (points[middle] + points[~middle]) / 2
    return Distribution(bins, mean, median, points[0], points[-1])


def rates(column: Column) -> Rates:
    kinds = "full", "partial", "zero", "blank", "waiting", "error"
    by_kind: dict[str, list[int]] = {kind: [] for kind in kinds}
    shares, decided = [], 0
    for score, students in column:
        is_blank = score.outcome.is_blank and not score.points
        by_kind["blank" if is_blank else standing_of(score)] += students
        if score.points is not None and not is_blank:
            possible = score.question.points
            share = score.points / possible if possible else score.outcome.credit
            shares.append(share * len(students))
            decided += len(students)
    return Rates(by_kind, decided, sum_of(shares) / decided if decided else None)


def mistakes(columns: dict[str, Column]) -> list[Mistakes]:
    """Of each question that anyone got wrong. What staff gave full marks is no mistake."""
    found = []
    for question, column in columns.items():
        wrong = [
            (score.outcome.mistake or _failed_check(score), score, students)
            for score, students in column
            if score.outcome.state == "graded"
            and not score.outcome.is_blank
            and score.outcome.credit < 1
            and standing_of(score) != "full"
        ]
        named, others = [], []
        for group in _grouped(wrong):
            if group.text and (group.outcome.mistake or len(group.students) > 1):
                named.append(group)
            else:
                others += group.students
        if named:
            found.append(Mistakes(question, named, others))
    return found


def leaderboards(columns: dict[str, Column], questions: dict[str, Question]) -> list[Leaderboard]:
    boards = []
    for id_, question in questions.items():
        if not question.leaderboard:
            continue
        sign = 1 if question.leaderboard == "lowest" else -1
        board, entries = Leaderboard(id_, [], []), []
        for score, students in columns[id_]:
            metric = score.outcome.metric
            if metric is not None and score.outcome.stood_in:
                board.unranked.extend(students)
            elif metric is not None and math.isfinite(metric):
                entries += [(sign * metric, student) for student in students]
        ranks: dict[float, int] = {}
        for place, (key, student) in enumerate(sorted(entries), 1):
            board.places.append((ranks.setdefault(key, place), student, sign * key))
        boards.append(board)
    return boards


def wrong_answers(columns: dict[str, Column]) -> list[WrongAnswers]:
    """Wrong answers that students share, as the key judged them. Doubtful keys come first."""
    found = []
    for question, column in columns.items():
        wrong, right = [], 0
        for score, students in column:
            outcome = score.outcome
            if outcome.state != "graded" or not outcome.answer:
                continue
            if outcome.credit == 1:
                right += len(students)
            else:
                wrong.append((outcome.reading or " ".join(outcome.answer.split()), score, students))
        if shared := [group for group in _grouped(wrong) if len(group.students) > 1]:
            found.append(WrongAnswers(question, shared[:MAX_WRONG_ANSWERS], right))
    return sorted(found, key=lambda each: not each.is_key_in_doubt)


def faults(columns: dict[str, Column]) -> list[tuple[list[str], Group]]:
    """Our own errors, told apart by their last line, each with the questions that it hit."""
    hits = [
        (score.outcome.for_staff.strip().rpartition("\n")[2], score, students)
        for column in columns.values()
        for score, students in column
        if score.outcome.state == "error"
    ]
    questions: dict[str, dict[str, None]] = defaultdict(dict)
    for line, score, _ in hits:
        questions[line][score.id] = None
    return [(list(questions[group.text]), group) for group in _grouped(hits)]


def regrades(changes: Sequence[Changes]) -> list[tuple[str, Changes]]:
    """The runs that changed a score or the class, each with its time."""
    return [
        (time_shown(datetime.fromtimestamp(int(each.at)).astimezone()), each)
        for each in changes
        if each.moved or each.gone
    ]


def _failed_check(score: Score) -> str:
    """Code that gets the same wrong value on the same case is likely to have the same bug."""
    is_failed = score.question.is_code and score.outcome.metric is None
    return score.outcome.feedback.partition("\n")[0] if is_failed else ""


def _grouped(entries: list[tuple[str, Score, list[int]]]) -> list[Group]:
    """Those with the same text, the largest group first."""
    groups: dict[str, Group] = {}
    for text, score, students in entries:
        groups.setdefault(text, Group(text, score.outcome)).students.extend(students)
    for group in groups.values():
        group.students = sorted(set(group.students))
    return sorted(groups.values(), key=lambda group: -len(group.students))
