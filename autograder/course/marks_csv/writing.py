"""Lays out marks.csv: question by question, and student by student within each."""

import codecs
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from tempfile import TemporaryFile

from autograder.course.folder import EXTENSIONS, ROSTER, ResultsFolder, hash_of_file
from autograder.course.marks import UNMARKED, CurrentMark, current_mark, mark_cell
from autograder.course.marks_csv.reading import read_marks_in
from autograder.course.marks_csv.seen import (
    COLUMNS,
    QUESTION_TAG,
    STUDENT_TAG,
    Checksums,
    Seen,
    position_of,
    tag_of,
)
from autograder.course.records import HOURS_LATE, Entry
from autograder.course.scores import Gradebook, GradedAttempt, StudentScores
from autograder.intake.listing import listed
from autograder.model import Scorecard, shown
from autograder.reports.sheets import as_text, csv_bytes, points_cell
from autograder.reports.staff_wording import suggested_points, suggestion_of

# A spreadsheet's cell holds 32,767 characters, but nobody reads that many in one.
_MAX_ANSWER_SHOWN = 4000
_UNUSED = "Not in use: its student or question is not in these results."
_ASK_HOURS = "This may be late. As the mark, enter the hours after the class's deadline, or 0."
_ROWS_AT_A_TIME = 200

Log = Mapping[str, Sequence[Entry]]


def refresh_sheet(folder: ResultsFolder, book: Gradebook) -> tuple[list[Scorecard], list[str]]:
    """Reads marks.csv in and writes it afresh; again, if staff save it in the meantime.

    Returns the scorecards, and warnings.
    """
    warnings = []
    while True:
        old = hash_of_file(folder.marks)
        warnings += read_marks_in(folder, book, book.students)
        log = book.store.all_entries()
        scores = book.all_scores(log)
        if new := folder.swap(folder.marks, old, _Writer(folder, book, log).content(scores)):
            break
    book.store.set_stamps({folder.marks.name: new})
    if old is None and log:
        warnings.append(f"{folder.marks} had gone, so it was written again with every mark.")
    return [each.card for each in scores], warnings + unused_marks(book, log)


def unused_marks(book: Gradebook, log: Log) -> list[str]:
    """A warning, if there are any."""
    names = [f"{each.history[0].student} {each.history[0].question}" for each in _unused(book, log)]
    return [f"Kept at the end of marks.csv, but not in use: {listed(names)}."] if names else []


class _Writer:
    def __init__(self, folder: ResultsFolder, book: Gradebook, log: Log) -> None:
        self.book, self.log = book, log
        last = max((entries[-1].number for entries in log.values()), default=0)
        self.position = position_of(last, book.store)
        self.sheets = "".join(name[0] for name in (ROSTER, EXTENSIONS) if folder.kept(name))

    def content(self, scores: Sequence[StudentScores]) -> Iterator[bytes]:
        unused = _unused(self.book, self.log)
        in_use = (m for each in scores for graded in each.attempts for m in graded.marks.values())
        own_columns = (name for mark in chain(in_use, unused) for name in mark.columns)
        header = list(dict.fromkeys(chain(COLUMNS, own_columns)))
        rows = chain(self._rows_in_use(scores), map(self._unused_row, unused))
        cells = ([row.get(name, "") for name in header] for row in rows)
        return _with_encoding_mark(chain([header], cells))

    def _rows_in_use(self, scores: Sequence[StudentScores]) -> Iterator[dict[str, str]]:
        for question in self.book.markable:
            for each in scores:
                for graded in each.attempts:
                    if question in graded.marks or self.book.is_asked(graded, question):
                        yield from self._rows(each, question)
                        break

    def _rows(self, scores: StudentScores, question: str) -> Iterator[dict[str, str]]:
        """A row for each different answer that waits, and for each that staff have written on."""
        versions = {each: self.book.versions(each, question) for each in scores.attempts}
        marks = {each: each.marks.get(question, UNMARKED) for each in scores.attempts}
        done: list[GradedAttempt] = []
        for graded in [*scores.contenders, *scores.attempts]:
            mark = marks[graded]
            waits = graded in scores.contenders and self.book.is_asked(graded, question)
            if graded in done or not (mark.history or waits):
                continue
            alike = [
                each
                for each in scores.attempts
                if marks[each].history == mark.history
                and (mark.history or versions[each] & versions[graded])
            ]
            done += alike
            covered = frozenset().union(*(versions[each] for each in alike))
            row = self._row(scores.card.student, question, covered, mark)
            row |= self._description(scores.card.student, graded, question)
            if shared := graded.shared.get(question):
                row["why"] = f"Has the group's mark, from the row of {shared.history[0].student}."
            yield row

    def _unused_row(self, mark: CurrentMark) -> dict[str, str]:
        last = mark.history[-1]
        row = self._row(last.student, last.question, last.versions, mark)
        award = mark.standing[-1][0].award if mark.standing else None
        return row | {"why": _UNUSED, "max": mark_cell(award.out_of if award else None)}

    def _row(
        self, student: str, question: str, versions: frozenset[str], mark: CurrentMark
    ) -> dict[str, str]:
        tags = tag_of(student, STUDENT_TAG), tag_of(question, QUESTION_TAG)
        checksums = Checksums.of(mark.points, mark.comment, mark.columns, mark.flag)
        return mark.columns | {
            "student": student,
            "question": question,
            "mark": mark_cell(mark.points),
            "comment": mark.comment,
            "flag": mark.flag,
            "seen": Seen(*tags, versions, self.position, checksums, self.sheets).cell(),
        }

    def _description(self, student: str, graded: GradedAttempt, id_: str) -> dict[str, str]:
        cells = {"attempt": graded.attempt.label}
        if id_ == HOURS_LATE:
            why = _ASK_HOURS if graded.attempt.may_be_late else "Sets the lateness."
            return cells | {"why": f"{why} {self.book.deadlines.described(student)}".strip()}
        question, outcome = self.book.questions[id_], graded.result.outcomes[id_]
        text = self.book.store.answer(outcome.answer)
        if len(text) > _MAX_ANSWER_SHOWN:
            text = f"{text[:_MAX_ANSWER_SHOWN]} [the rest is in report.html]"
        cells |= {"max": shown(question.points), "answer": text}
        if outcome.state == "graded":
            auto = shown(outcome.credit * question.points)
            return cells | {"auto": auto, "why": "A mark here overrides the automatic score."}
        reasons = outcome.notice, outcome.feedback, outcome.for_staff
        why = " ".join(dict.fromkeys(filter(None, [suggestion_of(outcome, question), *reasons])))
        auto = points_cell(suggested_points(outcome, question))
        return cells | {"auto": auto, "why": why[:_MAX_ANSWER_SHOWN] or "Mark by the rubric."}


def _unused(book: Gradebook, log: Log) -> list[CurrentMark]:
    """The marks of students and questions that have gone, an answer at a time."""
    rubric, marks = book.store.rubric(), []
    in_use = set(book.markable)
    for student, entries in log.items():
        waiting = [e for e in entries if student not in book.students or e.question not in in_use]
        while waiting:
            last = waiting[-1]
            own = [e for e in waiting if e.question == last.question and e.versions & last.versions]
            waiting = [each for each in waiting if each not in own]
            marks.append(current_mark(own, None, rubric))
    filled = (each for each in marks if each.standing or each.comment or each.columns)
    return sorted(filled, key=lambda each: each.history[0].number)


def _with_encoding_mark(rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    """Without the mark, Excel takes UTF-8 for another encoding, and saves so."""
    is_ascii, waiting = True, iter(rows)
    with TemporaryFile() as content:
        while lines := csv_bytes(map(as_text, row) for row in islice(waiting, _ROWS_AT_A_TIME)):
            content.write(lines)
            is_ascii &= lines.isascii()
        if not is_ascii:
            yield codecs.BOM_UTF8
        content.seek(0)
        yield from iter(lambda: content.read(2**20), b"")
