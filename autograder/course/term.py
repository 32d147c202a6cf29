"""Each student's homeworks side by side, from one results folder or several."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from autograder.course.grades import Homework, read_grades
from autograder.course.records import Student
from autograder.course.roster import Roster, platform_number, with_ids_of
from autograder.errors import StaffError
from autograder.model import Scorecard


@dataclass
class TermRow:
    student: Student
    # For each homework; None where its results folder does not know the student.
    cards: list[Scorecard | None]
    # The student's number in the roster's rows.
    number: int | None = None

    def has_work(self, homework: int) -> bool:
        card = self.cards[homework]
        return card is not None and card.status != "missing"

    def total(self, homework: int) -> Fraction | None:
        """None while staff, or the grader, have anything left to decide."""
        card = self.cards[homework]
        if card is None:
            return Fraction(0)
        return card.total if card.status in ("graded", "missing") else None


def read_homeworks(roots: Sequence[Path], on_wait: Callable[[], None]) -> list[Homework]:
    if len({root.resolve() for root in roots}) < len(roots):
        raise StaffError("A results folder is named twice.")
    homeworks = [read_grades(root, on_wait) for root in roots]
    for homework in homeworks:
        if homework.is_partial:
            homework.title += f" - only {', '.join(homework.book.snapshot.sections)}"
    titles = Counter(each.title for each in homeworks)
    for homework in homeworks:
        if titles[homework.title] > 1:
            homework.title += f" - {homework.root}"
    return homeworks


def term_rows(homeworks: Sequence[Homework], roster: Roster | None) -> list[TermRow]:
    """A student may be an email in one download and a number in the next; any shared id joins."""
    rows: list[TermRow] = []
    known: dict[tuple[str, str], list[TermRow]] = defaultdict(list)
    for place, homework in enumerate(homeworks):
        numbers = roster.match(homework.book.students.values()) if roster else {}
        for student in homework.book.students.values():
            card, number = homework.cards[student.id], numbers.get(student.id)
            if roster and number is not None:
                student = with_ids_of(student, roster.rows[number])
            keys = list(_keys(student, number))
            same = (each for key in keys for each in known[key] if _may_be(each, student, number))
            if (row := next((each for each in same if not each.cards[place]), None)) is None:
                rows.append(row := TermRow(student, [None] * len(homeworks)))
            elif row.student is not student:
                first = row.student
                ids = student.ids | first.ids
                row.student = replace(first, name=first.name or student.name, ids=ids)
            row.cards[place] = card
            row.number = row.number if number is None else number
            for key in keys:
                known[key].append(row)
    _check_joined(homeworks, rows)
    return sorted(rows, key=lambda row: row.student.id)


def lowest(
    totals: Sequence[Fraction | None], homeworks: Sequence[Homework], count: int
) -> set[int]:
    """The homeworks to drop, once all are decided, by share of the maximum.

    Of equal shares, dropping the larger homework helps more.
    """
    ranks = []
    for place, total in enumerate(totals if count else ()):
        if total is None:
            return set()
        most = homeworks[place].maximum
        ranks.append((total / most if most else Fraction(1), -most, place))
    return {place for *_, place in sorted(ranks)[:count]}


def _keys(student: Student, number: int | None) -> Iterator[tuple[str, str]]:
    """The surest first."""
    if number is not None:
        yield "row", str(number)
    yield from ((kind, id_.casefold()) for kind, id_ in student.ids.items())
    yield "", student.id
    yield "", student.id.casefold()


def _may_be(row: TermRow, student: Student, number: int | None) -> bool:
    if number is not None and row.number is not None:
        return number == row.number
    # Canvas's 12 and Moodle's 12 are the same student only by chance.
    kinds = {platform_number(row.student), platform_number(student)} - {""}
    return len(kinds) < 2 or row.student.id != student.id


def _check_joined(homeworks: Sequence[Homework], rows: list[TermRow]) -> None:
    """Folders whose ids do not meet would give everyone a row, and a 0, in each."""
    if len(homeworks) < 2:
        return
    joined = [row for row in rows if sum(card is not None for card in row.cards) > 1]
    for place, homework in enumerate(homeworks):
        has_work = any(row.has_work(place) for row in rows)
        if has_work and not any(row.has_work(place) for row in joined):
            raise StaffError(
                f"Nobody who has work in {homework.root} is known in the other results folders. "
                "Give a --roster with a column for each kind of id that they use."
            )
