"""From stored results, marks and deadlines to scorecards. No student code runs here."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import msgspec

from autograder.course.deadlines import MAX_HOURS, Deadlines
from autograder.course.marks import (
    UNMARKED,
    CurrentMark,
    answer_versions,
    lateness_versions,
    mark_cell,
    marks_on,
)
from autograder.course.records import (
    HOURS_LATE,
    Award,
    Entry,
    RubricItem,
    Snapshot,
    StoredAttempt,
    Student,
)
from autograder.course.roster import Directory, Roster
from autograder.course.store import Store
from autograder.errors import StaffError
from autograder.intake.listing import listed
from autograder.model import Mark, Outcome, Result, Score, Scorecard, shown

NO_ATTEMPT = StoredAttempt("", "", {})

_NOTHING = Outcome("graded", notice="Nothing was handed in.")
_NOT_GRADED = Outcome("unchecked", notice="This has not been graded yet.")
_NO_MARK = Mark()


@dataclass(eq=False, slots=True)
class GradedAttempt:
    attempt: StoredAttempt
    result: Result
    # By question: the student's own marks, and those that they have from a member of their group.
    marks: dict[str, CurrentMark] = field(default_factory=dict)
    shared: dict[str, CurrentMark] = field(default_factory=dict)

    def mark_on(self, question: str) -> CurrentMark:
        own = self.marks.get(question, UNMARKED)
        shared = self.shared.get(question)
        return replace(shared, comment=own.comment or shared.comment) if shared else own


@dataclass(frozen=True)
class StudentScores:
    card: Scorecard
    attempts: list[GradedAttempt]
    # The attempt on the card, then the others that could still prove to be the best.
    contenders: list[GradedAttempt]


class Gradebook:
    """A class with its roster and extensions. Making one checks both sheets.

    Results and marks are read from the store each time, so scores are never out of date.
    """

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        students: dict[str, Student],
        roster: Path | None,
        extensions: Path | None,
    ) -> None:
        self.store, self.snapshot, self.questions = store, snapshot, snapshot.questions
        self.settings, self.roster = snapshot.settings, roster
        # All that a mark can be about.
        self.markable = [*self.questions, HOURS_LATE]
        self.warnings: list[str] = []
        if roster:
            students, unlisted = Roster(roster).enrol(students)
            if unlisted:
                self.warnings.append(f"Not on the roster, but graded: {listed(unlisted)}.")
        self.students = dict(sorted(students.items()))
        self.directory = Directory(self.students.values())
        self.deadlines = Deadlines(self.settings.late)
        if extensions:
            self.warnings += self.deadlines.read_extensions(extensions, self.directory)
        self._groups: dict[str, list[str]] = defaultdict(list)
        for student in self.students.values():
            for attempt in student.attempts:
                if attempt.group:
                    self._groups[attempt.group].append(student.id)

    def set_mark(self, entry: Entry) -> Entry:
        """The one way in for a mark. It is on disk on return, unless a wider transaction is open.

        It replaces only what its marker had seen: the entries up to `entry.after`.
        """
        if not entry.versions:
            raise StaffError("A mark must say which version of the answer it is for.")
        if entry.award:
            entry = msgspec.structs.replace(entry, award=self.checked(entry.question, entry.award))
        with self.store.transaction():
            return self.store.add_entry(self._with_inherited_comment(entry))

    def marks_under(self, entry: Entry) -> list[CurrentMark]:
        """What stands on each attempt that has the answer which an entry is about."""
        if entry.student not in self.students or entry.question not in self.markable:
            return []
        history = self.store.entries(entry.student, entry.question)
        return [
            graded.marks.get(entry.question, UNMARKED)
            for graded in self.graded(self.students[entry.student], history, self.store.rubric())
            if entry.versions & self.versions(graded, entry.question)
        ]

    def checked(self, question: str, award: Award) -> Award:
        maximum = Fraction(MAX_HOURS) if question == HOURS_LATE else self._maximum(question)
        points = award.points
        if award.items:
            own = {n for n, item in self.store.rubric().items() if item.question == question}
            if len(own.intersection(award.items)) < len(award.items):
                raise StaffError(f"{question} has the rubric items {sorted(own)}, each given once")
        elif points and maximum is not None:
            if points == Fraction(shown(maximum)):  # 2/3 is shown as 0.67, and 1/3 as 0.33.
                points = maximum
            if not 0 <= points <= maximum:
                raise StaffError(
                    f"{question} takes a mark from 0 to {shown(maximum)}, not {mark_cell(points)}"
                )
        out_of = self._maximum(question) if award.out_of is None else award.out_of
        return Award(points, award.items, out_of, award.flag)

    def scores(self, student: str) -> StudentScores:
        """The cost does not grow with the class."""
        rubric = self.store.rubric()
        own = cache(lambda id_: self.graded(self.students[id_], self.store.entries(id_), rubric))
        return self._scores(self.students[student], own)

    def all_scores(self, entries: Mapping[str, Sequence[Entry]]) -> list[StudentScores]:
        rubric = self.store.rubric()
        own = cache(lambda id_: self.graded(self.students[id_], entries.get(id_, ()), rubric))
        return [self._scores(student, own) for student in self.students.values()]

    def graded(
        self, student: Student, entries: Sequence[Entry], rubric: Mapping[int, RubricItem]
    ) -> list[GradedAttempt]:
        """Each attempt, with its result and the marks among `entries` that stand on it."""
        attempts = [GradedAttempt(each, self._result(each)) for each in student.attempts]
        if not attempts:
            attempts = [GradedAttempt(NO_ATTEMPT, Result(dict.fromkeys(self.questions, _NOTHING)))]
        by_question = defaultdict(list)
        for entry in entries:
            if entry.question in self.questions or entry.question == HOURS_LATE:
                by_question[entry.question].append(entry)
        for id_, history in by_question.items():
            answers = [self.versions(each, id_) for each in attempts]
            marks = marks_on(answers, history, self._maximum(id_), rubric)
            for each, mark in zip(attempts, marks, strict=True):
                outcome = each.result.outcomes.get(id_)
                is_unread = outcome is not None and outcome.state in ("error", "unchecked")
                if mark and not (mark.is_inherited and is_unread):
                    each.marks[id_] = mark
        return attempts

    def versions(self, graded: GradedAttempt, question: str) -> frozenset[str]:
        """What an entry names, to say that it is about this answer."""
        if question == HOURS_LATE:
            return lateness_versions(graded.attempt)
        outcome = graded.result.outcomes.get(question, _NOT_GRADED)
        asked = self.settings.questions[question]
        return answer_versions(graded.attempt, question, asked, outcome)

    def is_asked(self, graded: GradedAttempt, question: str) -> bool:
        """Whether it takes a person to decide this."""
        if question == HOURS_LATE:
            return self.deadlines.is_unknown(graded.attempt)
        return graded.result.outcomes[question].state == "review"

    def with_group(self, student: str) -> set[str]:
        """All whose scores a mark of this student's may change."""
        groups = (self._groups.get(each.group, ()) for each in self.students[student].attempts)
        return {student}.union(*groups)

    def graded_unequally(self) -> list[str]:
        """The sections in which some students were graded by other graders than the rest."""
        keys = {each.key for student in self.students.values() for each in student.attempts}
        used = defaultdict(set)
        for key, section, fingerprint in self.store.fingerprints():
            if key in keys:
                used[section].add(fingerprint)
        return [section for section in self.snapshot.sections if len(used[section]) > 1]

    def _maximum(self, question: str) -> Fraction | None:
        asked = self.settings.questions.get(question)
        return asked.points if asked else None

    def _with_inherited_comment(self, entry: Entry) -> Entry:
        """A mark on the new answer ends the inheritance, but what stood beside it should stay."""
        history = self.store.entries(entry.student, entry.question)
        has_moved = entry.award and any(not each.versions & entry.versions for each in history)
        for old in self.marks_under(entry) if has_moved else ():
            if old.is_inherited:
                comment = old.comment if entry.comment is None else entry.comment
                columns = old.columns if entry.columns is None else entry.columns
                return msgspec.structs.replace(entry, comment=comment, columns=columns)
        return entry

    def _result(self, attempt: StoredAttempt) -> Result:
        stored = self.store.results(attempt.key)
        parts = [stored[section] for section in self.snapshot.sections if section in stored]
        outcomes: dict[str, Outcome] = {}
        for part in parts:
            outcomes |= part.outcomes
        return Result(
            {id_: outcomes.get(id_, _NOT_GRADED) for id_ in self.questions},
            tuple(dict.fromkeys([*attempt.notes, *(note for p in parts for note in p.notes)])),
            next((part.collaborators for part in parts if part.collaborators), ""),
        )

    def _scores(self, student: Student, own: Callable[[str], list[GradedAttempt]]) -> StudentScores:
        """The best attempt after lateness. While that is open, the card is one that is open."""
        attempts = own(student.id)
        for graded in attempts:
            self._share_marks(graded, own)
        cards = [self._card(student, graded) for graded in attempts]
        if len(attempts) == 1:
            return StudentScores(cards[0], attempts, attempts)
        newest_first = list(reversed(range(len(attempts))))
        least, most = zip(*map(_bounds, cards), strict=True)
        best = max(newest_first, key=lambda n: (least[n], cards[n].status != "error"))
        rivals = [n for n in newest_first if most[n] > least[best]] or [best]
        rivals.sort(key=lambda n: (cards[n].status != "error", -cards[n].total))
        card = cards[rivals[0]]
        so_far = "" if card.status == "graded" else " so far"
        note = f"Of {len(cards)} attempts, {attempts[rivals[0]].attempt.label} counts{so_far}."
        card = replace(card, notes=(note, *card.notes), in_public=self._in_public(cards, attempts))
        return StudentScores(card, attempts, [attempts[n] for n in rivals])

    def _share_marks(
        self, graded: GradedAttempt, own: Callable[[str], list[GradedAttempt]]
    ) -> None:
        """A group's shared answer is marked once. An override is for one member alone."""
        group = graded.attempt.group
        if len(members := self._groups.get(group, ())) < 2:
            return
        given = defaultdict(list)
        for other in (each for id_ in members for each in own(id_) if each.attempt.group == group):
            for question, mark in other.marks.items():
                if mark.standing:
                    given[question].append(mark)
        for question, marks in given.items():
            has_own = question in graded.marks and graded.marks[question].standing
            is_agreed = len({mark.points for mark in marks}) == 1
            if is_agreed and not has_own and self.is_asked(graded, question):
                graded.shared[question] = marks[0]

    def _card(self, student: Student, graded: GradedAttempt) -> Scorecard:
        marks = {id_: graded.mark_on(id_).mark for id_ in graded.marks | graded.shared}
        result, fetch = graded.result, self.store.answer
        scores = tuple(
            Score(id_, question, result.outcomes[id_], marks.get(id_, _NO_MARK), fetch)
            for id_, question in self.questions.items()
        )
        hours = marks.get(HOURS_LATE, _NO_MARK)
        penalty = self.deadlines.penalty(student.id, graded.attempt, hours)
        is_missing = graded.attempt is NO_ATTEMPT and not any(
            mark.standing for id_, mark in graded.marks.items() if id_ != HOURS_LATE
        )
        about = result.notes, result.collaborators, is_missing
        return Scorecard(
            student.id,
            student.name,
            scores,
            penalty,
            *about,
            key=graded.attempt.key,
            late_comment=hours.comment,
        )

    def _in_public(self, cards: list[Scorecard], attempts: list[GradedAttempt]) -> Scorecard | None:
        """Which attempt counts tells of hidden verdicts, so the rest choose the one to show."""
        seen = [card.without_hidden(self.settings) for card in cards]
        if seen[0] is cards[0]:
            return None
        best = max(range(len(cards)), key=lambda n: (seen[n].total, n))
        label = attempts[best].attempt.label
        note = f"Of {len(cards)} attempts, this is {label}. The best will count."
        return replace(cards[best], notes=(note, *cards[best].notes))


def _bounds(card: Scorecard) -> tuple[Fraction, Fraction]:
    """The least and the most that the total can come to, once all is decided."""
    doubtful = [s for s in card.scores if s.points is None or s.mark.is_stale]
    sure = card.earned - sum(score.points or 0 for score in doubtful)
    most = sure + sum(score.question.points for score in doubtful)
    least = Fraction(0) if card.penalty.factor is None else card.penalty.apply(sure, card.maximum)
    return least, card.penalty.apply(most, card.maximum)
