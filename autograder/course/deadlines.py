"""The extensions sheet, and the penalty on each attempt."""

from datetime import datetime, timedelta, timezone
from pathlib import Path

from autograder.assignment.late import Penalty, penalty_for, unknown_lateness
from autograder.assignment.settings import LatePolicy
from autograder.assignment.times import Moment, time_shown
from autograder.course.records import StoredAttempt
from autograder.course.roster import ID_COLUMNS, ID_SPELLINGS, Directory
from autograder.course.sheet import Row, Sheet, number_in
from autograder.errors import StaffError
from autograder.intake.listing import listed
from autograder.model import Mark

MAX_HOURS = 100_000

_SPELLINGS = ID_SPELLINGS | {
    **dict.fromkeys(["due", "due date", "new due", "new due date", "deadline", "until"], "due"),
    **dict.fromkeys(["hours", "extra hours", "extension hours"], "hours"),
    **dict.fromkeys(["days", "extra days", "extension days"], "days"),
}
_AMOUNTS = ("due", "hours", "days")


class Deadlines:
    def __init__(self, policy: LatePolicy) -> None:
        self.policy = policy
        # By student: how much longer they have, and the date, if that is what staff wrote.
        self._lengths: dict[str, timedelta] = {}
        self._dates: dict[str, datetime] = {}

    def is_unknown(self, attempt: StoredAttempt) -> bool:
        return attempt.may_be_late and bool(self.policy.due or self.policy.steps)

    def due(self, student: str) -> datetime | None:
        length = self._lengths.get(student, timedelta(0))
        return self._dates.get(student) or (self.policy.due and self.policy.due + length)

    def described(self, student: str) -> str:
        """For staff who enter how late the work was."""
        due = self.policy.due
        text = f"That deadline is {time_shown(due)}." if due else ""
        if (length := self._lengths.get(student)) is not None:
            own = self.due(student)
            size = f"to {time_shown(own)}" if own else f"of {length / timedelta(hours=1):g} h"
            text += f" Their extension {size} is then allowed for."
        return text.strip()

    def penalty(self, student: str, attempt: StoredAttempt, hours_late: Mark) -> Penalty:
        """`hours_late` is what staff entered, counted from the class's own deadline."""
        due, own = self.policy.due, self.due(student)
        if hours_late.is_stale:
            return unknown_lateness(own)
        if hours_late.points is not None:
            late_by = timedelta(hours=float(hours_late.points))
        elif due and attempt.submitted_at is not None:
            late_by = datetime.fromtimestamp(attempt.submitted_at, timezone.utc) - due
        else:
            return unknown_lateness(own) if self.is_unknown(attempt) else Penalty()
        extension = self._lengths.get(student, timedelta(0))
        if own and timedelta(0) < late_by <= extension:
            return Penalty(note=f"On time for the extended deadline of {time_shown(own)}.")
        return penalty_for(self.policy, late_by - extension, own)

    def read_extensions(self, path: Path, directory: Directory) -> list[str]:
        """Gives warnings about the rows that extend nothing."""
        sheet = Sheet(path, _SPELLINGS, ID_COLUMNS)
        if not set(_AMOUNTS) & set(sheet.columns):
            raise StaffError(f"{path} needs a column `due`, `hours` or `days`.")
        first_rows: dict[str, int] = {}
        unknown, blank = [], []
        for row in sheet.rows():
            columns = [column for column in ID_COLUMNS if row[column]]
            ids = [row[column] for column in columns]
            student = next(filter(None, map(directory.find, ids, columns)), None)
            if not any(row[each] for each in _AMOUNTS):
                blank += [f"{ids[0]} (row {row.number})"] if student else []
                continue
            try:
                length = self._length_in(row)
                if not ids:
                    raise ValueError("this extension has no student")
                if (first := first_rows.setdefault(student or ids[0], row.number)) < row.number:
                    raise ValueError(f"{ids[0]} is already in row {first}")
            except ValueError as error:
                sheet.refuse(row.number, f"{error}.")
                continue
            if not student:
                unknown.append(f"{ids[0]} (row {row.number})")
                continue
            self._lengths[student] = length
            if row["due"]:
                self._dates[student] = Moment.parse(row["due"])
        sheet.check()
        faults = {"names unknown students": unknown, "has no `hours`, `days` or `due` for": blank}
        return [f"{path} {fault}: {listed(rows)}." for fault, rows in faults.items() if rows]

    def _length_in(self, row: Row) -> timedelta:
        unit, *others = [column for column in _AMOUNTS if row[column]]
        cell, due = row[unit], self.policy.due
        if others:
            raise ValueError(f"give only one of {' and '.join([unit, *others])}")
        if unit == "due":
            own = Moment.parse(cell)
            if due is None:
                raise ValueError("a new due date needs `late: due:` in grading.yaml")
            if own < due:
                raise ValueError(f"{cell} is before the class's deadline, {due}")
            return own - due
        if (amount := number_in(cell)) is None or amount > MAX_HOURS:
            raise ValueError(f"expected a number of {unit}, such as 2 or 1.5, but found {cell!r}")
        return timedelta(**{unit: float(amount)})
