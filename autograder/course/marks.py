"""Which marks stand on an answer, given the log of all that staff have entered.

An entry belongs to an answer if they share a version. It replaces only the entries that its marker
had seen, so two markers who did not know of each other are both heard.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from autograder.assignment.rubric import Criterion
from autograder.assignment.settings import ANSWERS_FILE, Question
from autograder.course.records import (
    HOURS_LATE,
    UNNAMED_MARKER,
    Award,
    Entry,
    RubricItem,
    StoredAttempt,
    digest_of,
)
from autograder.course.store import is_long, wording_of
from autograder.model import Mark, Outcome, shown

VERSION_LENGTH = 8
# What follows the reason in a flag.
SINCE = " since this was marked "


@dataclass(frozen=True, slots=True)
class CurrentMark:
    # All that it was worked out from, oldest first.
    history: Sequence[Entry]
    # The entries whose awards stand, each with its points. With different points, none counts.
    standing: Sequence[tuple[Entry, Fraction]] = ()
    points: Fraction | None = None
    comment: str = ""
    columns: dict[str, str] = field(default_factory=dict)
    # What staff must look at before the mark is final.
    flag: str = ""
    # It was entered for an answer that has since been replaced by this one.
    is_inherited: bool = False
    # The rubric items behind the points, and those that would have earned more.
    items: tuple[Criterion, ...] = ()
    missed: tuple[Criterion, ...] = ()

    @property
    def award(self) -> Award | None:
        """The one that counts."""
        return None if self.points is None else self.standing[-1][0].award

    @property
    def mark(self) -> Mark:
        is_disputed = bool(self.standing) and self.points is None
        comment = "" if is_disputed else self.comment
        return Mark(self.points, comment, bool(self.flag), self.items, self.missed)


UNMARKED = CurrentMark(())


def answer_versions(
    attempt: StoredAttempt, id_: str, question: Question, outcome: Outcome
) -> frozenset[str]:
    """A mark holds while the files are the same, or its own file, or its answer in that file."""
    versions = [attempt.content, *attempt.versions.get(question.file, ["0"])]
    # A few words that wait for staff may be "see the PDF".
    may_refer = attempt.has_documents and outcome.state == "review" and not is_long(outcome.answer)
    is_read = outcome.answer or outcome.state == "graded"
    if question.file == ANSWERS_FILE and attempt.content and not (is_read or attempt.has_documents):
        versions = [attempt.content]  # What staff found may have been in any file.
    if question.file == ANSWERS_FILE and is_read and not may_refer:
        versions.append(wording_of(outcome.answer))
    return _shortened([*versions, *attempt.former.get(id_, ())])


def lateness_versions(attempt: StoredAttempt) -> frozenset[str]:
    own = digest_of(attempt.content or attempt.key, attempt.submitted_at, attempt.may_be_late)
    return _shortened([own, *attempt.former.get(HOURS_LATE, ())])


def marks_on(
    answers: Sequence[frozenset[str]],
    entries: Sequence[Entry],
    maximum: Fraction | None,
    rubric: Mapping[int, RubricItem],
) -> list[CurrentMark | None]:
    """For one student's answers to one question, given by their versions, an attempt at a time.

    A mark whose answer has gone passes, flagged, to the answers that have none.
    """
    left_behind = _left_behind(entries, frozenset().union(*answers))
    marks: list[CurrentMark | None] = []
    for versions in answers:
        own = [entry for entry in entries if entry.versions & versions]
        if left_behind and not any(entry.award for entry in own):
            history = sorted([*left_behind, *own], key=lambda entry: entry.number)
            marks.append(current_mark(history, maximum, rubric, is_inherited=True))
        else:
            marks.append(current_mark(own, maximum, rubric) if own else None)
    return marks


def current_mark(
    history: Sequence[Entry],
    maximum: Fraction | None,
    rubric: Mapping[int, RubricItem],
    is_inherited: bool = False,
) -> CurrentMark:
    comments = (each.comment for each in _unreplaced(e for e in history if e.comment is not None))
    comment = "\n".join(dict.fromkeys(filter(None, comments)))
    columns: dict[str, str] = {}
    for entry in _unreplaced(each for each in history if each.columns is not None):
        columns |= entry.columns or {}
    standing = [
        (entry, points)
        for entry in _unreplaced(each for each in history if each.award)
        if entry.award and (points := points_of(entry.award, maximum, rubric)) is not None
    ]
    points, flag = standing[0][1] if standing else None, ""
    if any(other != points for _, other in standing[1:]):
        given = " and ".join(f"{mark_cell(each)} ({entry.marker})" for entry, each in standing)
        points, flag = None, f"Different marks were given: {given}. Enter the one that counts."
    elif points is not None:
        doubts = [_doubt(entry, points, maximum, is_inherited) for entry, _ in standing]
        if all(doubts):
            advice = "Change the mark, or empty this cell to keep it."
            flag = f"{doubts[-1]}{SINCE}{mark_cell(points)}. {advice}"
    award = None if points is None else standing[-1][0].award
    items = tuple(rubric[number].criterion for number in award.items) if award else ()
    falls_short = award and points != maximum and not flag
    missed = _missed(standing[-1][0], rubric) if falls_short else ()
    about = flag, is_inherited, items, missed
    return CurrentMark(history, standing, points, comment, columns, *about)


def points_of(
    award: Award, maximum: Fraction | None, rubric: Mapping[int, RubricItem]
) -> Fraction | None:
    """With rubric items, they are held between 0 and the maximum."""
    if not award.items:
        return award.points
    total = unbounded_points(award, rubric)
    return max(Fraction(0), total if maximum is None else min(total, maximum))


def unbounded_points(award: Award, rubric: Mapping[int, RubricItem]) -> Fraction:
    items = [rubric[number] for number in award.items]
    total = sum((each.points for each in items if not each.is_cap), award.points or Fraction(0))
    return min([total, *(each.points for each in items if each.is_cap)])


def mark_cell(points: Fraction | None) -> str:
    """As it was typed. Only a share such as 2/3 is rounded."""
    if points is None:
        return ""
    if points.denominator == 1:
        return str(points.numerator)
    return f"{float(points):.12g}" if 10**9 % points.denominator == 0 else shown(points)


def _missed(entry: Entry, rubric: Mapping[int, RubricItem]) -> tuple[Criterion, ...]:
    """None are known to be missed if the marker deducted from full marks, or only typed a part."""
    assert entry.award
    ticked = entry.award.items
    is_built_up = any(rubric[n].earns for n in ticked) if ticked else not entry.award.points
    return tuple(
        item.criterion
        for number, item in (rubric.items() if is_built_up else ())
        if item.question == entry.question and number not in ticked
        if item.earns and item.points and not item.is_dropped
    )


def _shortened(versions: Iterable[str]) -> frozenset[str]:
    return frozenset(version[:VERSION_LENGTH] for version in versions if version)


def _left_behind(entries: Sequence[Entry], in_use: frozenset[str]) -> list[Entry]:
    """The history of the last answer that has gone, unless staff have since marked another."""
    gone = [entry for entry in entries if not entry.versions & in_use]
    if not gone:
        return []
    last = next((entry for entry in reversed(gone) if entry.award), gone[-1])
    if any(entry.award and entry.after >= last.number for entry in entries):
        return []
    return [entry for entry in gone if entry.versions & last.versions]


def _unreplaced(entries: Iterable[Entry]) -> list[Entry]:
    standing: list[Entry] = []
    for entry in entries:
        standing = [*(each for each in standing if not _replaces(entry, each)), entry]
    return standing


def _replaces(new: Entry, old: Entry) -> bool:
    """A copy of marks.csv has not seen what was read from it, but its marker has."""
    is_own = new.marker == old.marker != UNNAMED_MARKER and new.after == old.after
    return old.number <= new.after or is_own


def _doubt(entry: Entry, points: Fraction, maximum: Fraction | None, is_inherited: bool) -> str:
    assert entry.award
    if is_inherited:
        return "The submission changed" if entry.question == HOURS_LATE else "The answer changed"
    if maximum is not None:
        # 4 out of 4 must not quietly become 4 out of 8.
        old = entry.award.out_of
        if old is not None and old != maximum and shown(old) != shown(maximum):
            return f"The maximum changed from {shown(old)}"
        if points > maximum:
            return f"The maximum has been only {shown(maximum)}"
    return entry.award.flag
