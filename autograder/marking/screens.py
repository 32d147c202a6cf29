"""What the templates show, gathered from the store."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, islice
from pathlib import PurePosixPath

from markupsafe import Markup, escape

from autograder.assignment.rubric import read_rubric
from autograder.assignment.settings import Question
from autograder.course.marks import SINCE, mark_cell, points_of
from autograder.course.records import HOURS_LATE, Award, Entry, RubricItem
from autograder.course.store import is_long
from autograder.marking.files import StoredFile, files_of
from autograder.marking.marking import Marking
from autograder.marking.queues import Batch
from autograder.marking.tasks import UNDECIDED, Task
from autograder.model import Score
from autograder.reports.pages.excerpts import Excerpt
from autograder.reports.pages.work import code_of
from autograder.reports.staff_wording import suggested_points
from autograder.reports.wording import standing_of

ITEM_KEYS = "123456789qwtyipf"
_COMMENTS_OFFERED = 60


@dataclass(frozen=True)
class ShownTask:
    """A task, with all that is shown about it."""

    marking: Marking
    task: Task

    @property
    def question(self) -> Question | None:
        """None for lateness."""
        return self.marking.book.questions.get(self.task.question)

    @property
    def text(self) -> str:
        return self.marking.store.answer(self.task.outcome.answer)

    @property
    def may_be_in_documents(self) -> bool:
        """Whether the answer is missing, or has so few words that they may be "see the PDF"."""
        outcome = self.task.outcome
        is_whole = outcome.reading or outcome.pictures or self.code
        return outcome.state == "review" and not (is_whole or is_long(outcome.answer))

    @property
    def score(self) -> Score | None:
        task, question = self.task, self.question
        return Score(task.question, question, task.outcome, task.mark.mark) if question else None

    @property
    def standing(self) -> str:
        if (score := self.score) and not self.task.mark.flag:
            return standing_of(score)
        return "waiting" if self.task.is_waiting else "withheld"

    @property
    def suggested(self) -> Fraction | None:
        return suggested_points(self.task.outcome, self.question) if self.question else None

    @property
    def flag(self) -> str:
        """Without the advice that is meant for marks.csv."""
        mark = self.task.mark
        if SINCE not in mark.flag:
            return mark.flag
        return f"{mark.flag.partition(SINCE)[0]}{SINCE}{mark_cell(mark.points)}. Check the mark."

    @property
    def typed(self) -> str:
        """The mark, unless its rubric items alone give it."""
        award = self.task.mark.award
        if award and award.items:
            base = self.marking.base_of(self.task.question, award.items)
            if award.points == base:
                return ""
        return mark_cell(self.task.mark.points)

    @property
    def code(self) -> Excerpt | None:
        task, book = self.task, self.marking.book
        if not self.question:
            return None
        return code_of(task.attempt.key, task.question, book.settings, book.store)

    @property
    def has_nothing_to_show(self) -> bool:
        """Whether it is code that ran for staff to mark, with no definition and no picture."""
        question, outcome = self.question, self.task.outcome
        is_asked = question and question.is_code and outcome.state == "review"
        said = outcome.notice or outcome.feedback
        return bool(is_asked) and not (said or outcome.pictures or self.code)

    @property
    def history(self) -> list[tuple[Entry, Fraction | None, bool]]:
        """Each entry with its points, and whether it was undone."""
        store, maximum = self.marking.store, self.question.points if self.question else None
        entries, rubric = store.history(self.task.student, self.task.question), store.rubric()
        undone = {entry.undoes for entry in entries}
        return [
            (e, points_of(e.award or Award(), maximum, rubric), e.number in undone)
            for e in entries
            if not e.undoes
        ]

    @property
    def items(self) -> dict[int, RubricItem]:
        """Those on offer, and any other that this mark has."""
        ticked = self.task.mark.award.items if self.task.mark.award else ()
        return {
            number: item
            for number, item in self.marking.store.rubric().items()
            if item.question == self.task.question and (number in ticked or not item.is_dropped)
        }

    @property
    def guidance(self) -> str:
        question = self.question
        return read_rubric(question.rubric, question.points).guidance if question else ""

    @property
    def comments(self) -> list[str]:
        """Of those used lately on this question, the commonest first."""
        uses = self.marking.queues.comments[self.task.question]
        return sorted(islice(reversed(uses), _COMMENTS_OFFERED), key=lambda text: -uses[text])


def wordings(marking: Marking, batch: Batch) -> list[tuple[str, list[Task]]]:
    """The different texts in a batch, the commonest first, each with those who wrote it."""
    by_text = defaultdict(list)
    for task in batch:
        by_text[task.outcome.answer].append(task)
    ranked = sorted(by_text.items(), key=lambda each: -len(each[1]))
    return [(marking.store.answer(held), tasks) for held, tasks in ranked]


def other_answers(marking: Marking, task: Task) -> list[tuple[str, str]]:
    """The attempt's other written answers by id, going back from this one, and then on from it."""
    attempts = marking.book.scores(task.student).attempts
    outcomes = next(each for each in attempts if each.attempt == task.attempt).result.outcomes
    ids = list(outcomes)
    place = ids.index(task.question)
    held = {id_: outcomes[id_].answer for id_ in [*reversed(ids[:place]), *ids[place + 1 :]]}
    return [(id_, marking.store.answer(answer)) for id_, answer in held.items() if answer]


def upcoming_documents(marking: Marking, queue: str, task: Task) -> str:
    """The key of the submission that is likely to come next, if it has pages to draw."""
    for each in marking.queues.upcoming(queue, task.id)[:1]:
        if any(file.has_pages for file in files_of(marking.store, each.attempt.key)):
            return each.attempt.key
    return ""


def title_of(marking: Marking, queue: str) -> str:
    titles = {UNDECIDED: "Undecided answers", HOURS_LATE: "Lateness"}
    return titles.get(queue) or marking.book.questions[queue].title or queue


def expected_files(marking: Marking) -> list[str]:
    return [question.file for question in marking.book.questions.values()]


def unnamed(text: str, files: Sequence[StoredFile], expected: Sequence[str]) -> Markup:
    """Students put their names in their files' names, so those show only when names do."""
    names = {PurePosixPath(file.path).name for file in files if file.path not in expected}
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    hidden = Markup('<span class="named">{}</span><span class="unnamed">a {} file</span>')
    return Markup().join(
        hidden.format(piece, PurePosixPath(piece).suffix[:6]) if place % 2 else escape(piece)
        for place, piece in enumerate(re.split(f"({pattern})", text))
    )


def highlighted(text: str, spans: Sequence[tuple[int, int]]) -> Markup:
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(Markup("{}<mark>{}</mark>").format(text[done:start], text[start:end]))
        done = end
    return Markup().join([*pieces, text[done:]])


def earlier_scores(marking: Marking, task: Task) -> list[str]:
    """Each score that grades.csv has had for it, oldest first."""
    cells = (row.get(task.question) for row in reversed(marking.store.score_history(task.student)))
    return [cell for cell, _ in groupby(filter(None, cells))]
