"""A results folder that is open for marking. Every change that a marker makes goes through here."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from msgspec import Struct
from msgspec.structs import replace

from autograder.assignment.folder import SETTINGS_FILE
from autograder.course.folder import ResultsFolder, times_of
from autograder.course.grades import assignment_of, open_gradebook
from autograder.course.marks import CurrentMark, mark_cell, points_of, unbounded_points
from autograder.course.records import Award, Entry, RubricItem, digest_of
from autograder.course.sheet import number_in
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.marking.queues import Queues
from autograder.model import shown
from autograder.reports.pages.work import model_answers_of, prompts_of

REPLACED = "`grade` has replaced this work since you opened it. Reload the page."


class Target(Struct, frozen=True):
    student: str
    versions: frozenset[str]


class Decision(Struct, frozen=True):
    """What a marker sends. With no items and no mark, it withdraws the mark."""

    question: str
    targets: tuple[Target, ...]
    # The last entry in the log, and the question's maximum, when the marker looked.
    after: int
    out_of: Fraction | None = None
    items: tuple[int, ...] = ()
    # A mark as it was typed, or a suggestion as it was made.
    typed: str = ""
    suggested: Fraction | None = None
    comment: str | None = None
    is_comment_only: bool = False


class Saved(Struct):
    entries: list[int]
    points: str


class Overtaken(StaffError):
    """Another mark came first. A decision that comes `after` it replaces it."""

    def __init__(self, message: str, after: int) -> None:
        super().__init__(message)
        self.after = after


class Marking:
    def __init__(self, folder: ResultsFolder) -> None:
        self.folder, self.store = folder, Store(folder.store)
        self._lock = threading.Lock()
        self._load(None)

    @contextmanager
    def current(self) -> Iterator[None]:
        """For one thread at a time, with all that any process has stored since the last."""
        with self._lock:
            if self.revision != self._revision():
                self._load(self.queues)
            self._catch_up()
            yield

    def save(self, decision: Decision, marker: str) -> Saved:
        """For all its targets or for none. Sending it twice stores it once."""
        question = decision.question
        if question not in self.book.markable:
            raise StaffError(f"There is no longer a question {question}.")
        award = None if decision.is_comment_only else self._award(decision)
        comment = decision.comment and decision.comment.replace("\r\n", "\n").strip()
        parts = marker, decision.after, award, comment
        entries = [Entry(t.student, question, t.versions, *parts) for t in decision.targets]
        with self.store.transaction():
            numbers = self._enter(entries)
        points = points_of(award or Award(), decision.out_of, self.store.rubric())
        return Saved(numbers, mark_cell(points))

    def undo(self, numbers: Sequence[int], marker: str) -> None:
        """Whatever stood before these entries stands again."""
        with self.store.transaction():
            for number in numbers:
                if (entry := self.store.entry(number)) is None:
                    raise StaffError("That mark is not in this results folder.")
                in_force = self.store.entries(entry.student, entry.question)
                if entry in in_force:
                    if later := _later(in_force, entry, number):
                        raise StaffError(f"{later[-1].marker} has changed that mark since.")
                    about = entry.student, entry.question, entry.versions
                    self.book.set_mark(Entry(*about, marker, number, undoes=number))

    def set_item(
        self, question: str, number: int | None, text: str, typed: str, marker: str
    ) -> str:
        """Adds an item, or changes it; with no text, drops it. Says what that did to the marks."""
        maximum, old = self.book.questions[question].points, self.store.rubric().get(number or 0)
        if old and not text.strip():
            self.store.set_rubric_item(replace(old, is_dropped=True), marker, number)
            return "The item is no longer offered. Those who have it keep it."
        sign, digits = (-1, typed[1:]) if typed.startswith(("-", "−")) else (1, typed.lstrip("+"))
        if (points := number_in(digits.strip())) is None or points > Fraction(shown(maximum)):
            raise StaffError(f"An item takes from -{shown(maximum)} to {shown(maximum)} points.")
        if not text.strip():
            raise StaffError("An item needs a text.")
        is_same = old and shown(old.points) == shown(sign * points)
        points = old.points if old and is_same else sign * points
        item = replace(old or RubricItem(question, "", points), text=text.strip(), points=points)
        number = self.store.set_rubric_item(item, marker, number)
        self._catch_up()
        if not old or is_same:
            return "The item was changed." if old else "The item was added."
        return self._effect_of(number, maximum)

    def _effect_of(self, number: int, maximum: Fraction) -> str:
        holders = self.queues.holders_of(number)
        rubric, marks = self.store.rubric(), (task.mark for task in holders)
        held = sum(
            unbounded_points(m.award, rubric) != m.points
            for m in marks
            if m.award and m.award.items
        )
        report = f"Rescored {len(holders)} {'mark' if len(holders) == 1 else 'marks'}."
        if held:
            report += f" {held} would leave the range, and stay within 0 to {shown(maximum)}."
        return report

    def base_of(self, question: str, items: Sequence[int]) -> Fraction | None:
        """Deductions and caps on their own count from full marks."""
        rubric = self.store.rubric()
        return None if any(rubric[n].earns for n in items) else self.book.questions[question].points

    def _award(self, decision: Decision) -> Award:
        question, items, typed = decision.question, decision.items, decision.typed.strip()
        points = number_in(typed) if typed else decision.suggested
        if typed and points is None:
            raise StaffError(f"A mark is a number of 0 or more, such as 2 or 1.5, not {typed}.")
        award = self.book.checked(question, Award(points, out_of=decision.out_of))
        if not items:
            return award
        ticked = self.book.checked(question, Award(None, tuple(sorted(items)), award.out_of))
        if award.points is None:
            return replace(ticked, points=self.base_of(question, items))
        # A typed mark is kept as a difference, so that it still follows a change to an item.
        rubric = self.store.rubric()
        earned = sum(rubric[n].points for n in items if not rubric[n].is_cap)
        adjusted = replace(ticked, points=award.points - earned or None)
        if unbounded_points(adjusted, rubric) != award.points:
            raise StaffError(f"A ticked item allows less than {typed}. Untick it, or give less.")
        return adjusted

    def _enter(self, entries: Sequence[Entry]) -> list[int]:
        numbers, news = [], []
        for entry in entries:
            if not (marks := self.book.marks_under(entry)):
                raise StaffError(REPLACED)
            later = _later(self.store.entries(entry.student, entry.question), entry, entry.after)
            if later and replace(later[-1], after=entry.after, at=0, number=0) != entry:
                news.append(_news_of(later[-1], marks[0]))
            numbers.append(later[-1].number if later else 0)
        if news:
            raise Overtaken(" ".join(dict.fromkeys(news)), self.store.last_entry())
        stored = zip(numbers, entries, strict=True)
        return [number or self.book.set_mark(entry).number for number, entry in stored]

    def _load(self, earlier: Queues | None) -> None:
        self.warnings: list[str] = []
        run = self.store.revision()
        self.book = open_gradebook(self.folder, self.store, self.warnings.append)
        self.assignment = assignment_of(self.book)
        if not self.assignment:
            self.warnings.append(
                "Without the assignment there are no prompts, and the pages do not show new marks."
            )
        self.last_entry, self._rubric = self.store.last_entry(), self.store.rubric()
        self.prompts = prompts_of(self.assignment) if self.assignment else {}
        self.model_answers = model_answers_of(self.assignment) if self.assignment else {}
        self.by_alias = {alias_of(student): student for student in self.book.students}
        self.queues = Queues(self.book, earlier)
        self.revision = run, self._revision()[1]

    def _revision(self) -> tuple[int, object]:
        """Changes with all that the queues are made from, but for the marks and the rubric."""
        settings = self.assignment.root / SETTINGS_FILE if self.assignment else None
        paths = *self.folder.kept_sheets(), settings
        return self.store.revision(), times_of(filter(None, paths))

    def _catch_up(self) -> None:
        entries, rubric = self.store.entries_after(self.last_entry), self.store.rubric()
        students = {entry.student for entry in entries}
        if changed := {number for number, item in self._rubric.items() if rubric[number] != item}:
            log = self.store.entries_after(0)
            students.update(e.student for e in log if e.award and changed & set(e.award.items))
        students &= self.book.students.keys()
        for student in set().union(*map(self.book.with_group, students)):
            self.queues.refresh(student)
        self._rubric = rubric
        self.last_entry = entries[-1].number if entries else self.last_entry


def alias_of(student: str) -> str:
    """Stands for the student in an address, where the id would give the name away."""
    return digest_of(student)[:12]


def _later(entries: Sequence[Entry], like: Entry, number: int) -> list[Entry]:
    return [each for each in entries if each.number > number and each.versions & like.versions]


def _news_of(last: Entry, mark: CurrentMark) -> str:
    marks = " and ".join(mark_cell(points) for _, points in mark.standing)
    deed = f"gave {marks}" if last.award and marks else "changed it"
    comment = mark.comment and f" The comment is now “{mark.comment}”."
    who = " and ".join(dict.fromkeys(each.marker for each, _ in mark.standing if last.award))
    return f"{who or last.marker} {deed} while you had this open.{comment}"
