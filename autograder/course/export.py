"""Gradebook files: a writer for each platform, and the table of them at the end.

A platform may hold what we know nothing of, such as an excusal or a grade for work on paper. So a
student for whom we have nothing to post is left out of the file, and named.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from autograder.course.folder import ResultsFolder
from autograder.course.grades import Homework
from autograder.course.outputs import write_export
from autograder.course.records import Student
from autograder.course.roster import Roster, platform_number
from autograder.course.sheet import number_in, plain_header
from autograder.course.term import TermRow, lowest, read_homeworks, term_rows
from autograder.errors import StaffError
from autograder.intake.downloads import letters
from autograder.intake.listing import listed
from autograder.model import shown, sum_of
from autograder.reports.sheets import as_text, csv_bytes, points_cell

Rows = Iterator[list[str]]

_MOST_NAMED = 50
# How Canvas and Brightspace show that a student need not do a homework.
_EXCUSED = ("ex", "n/a", "exempt")
# What their gradebooks put after a homework's title.
_CANVAS_ADDS = r"\(\d+\)$"
_BRIGHTSPACE_ADDS = r" (?i:points grade).*"
_WAITING = "whose status is review or error. Mark their work and export again"


@dataclass
class _Export:
    homeworks: list[Homework]
    rows: list[TermRow]
    roster: Roster | None
    # Whether the roster was given now. The grades in a kept one may be long out of date.
    is_fresh: bool
    drop_lowest: int
    problems: str
    scale: bool
    notes: list[str] = field(default_factory=list)
    named: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    written: int = 0

    def name(self, row: TermRow, note: str, remark: str = "") -> None:
        self.named[note].append(row.student.id + remark)


@dataclass(frozen=True)
class _Column:
    """A homework in the platform's gradebook."""

    header: str
    # Whether the roster shows the grades that the platform has.
    is_seen: bool
    # The platform's points for one of ours.
    rate: Fraction = Fraction(1)


def export(
    folders: Sequence[Path],
    to: str,
    out: Path | None,
    drop_lowest: int = 0,
    roster: Path | None = None,
    columns: Sequence[str] = (),
    problems: str = "",
    scale: bool = False,
    on_wait: Callable[[], None] = lambda: None,
) -> tuple[bytes, list[str]]:
    """The file, which is also written to `out` if there is one, and notes for staff."""
    if to in ("autolab", "moodle") and len(folders) > 1:
        raise StaffError(f"{to.title()} imports one assessment at a time. Name one results folder.")
    if drop_lowest >= len(folders):
        raise StaffError(f"--drop-lowest {drop_lowest} needs more than {drop_lowest} folders.")
    if columns and len(columns) != len(folders):
        raise StaffError("Give --column once for each results folder, or not at all.")
    if out:
        for folder in folders:
            ResultsFolder(folder).refuse_as_out(out)
    if out and roster and out.resolve() == roster.resolve():
        raise StaffError(f"{out} is the roster. Choose another --out.")
    homeworks = read_homeworks(folders, on_wait)
    for homework, column in zip(homeworks, columns, strict=False):
        homework.title = column
    # One folder's roster may be all that ties its ids to another's.
    path = roster or next(filter(None, (each.book.roster for each in homeworks)), None)
    people = Roster(path) if path else None
    rows = term_rows(homeworks, people)
    job = _Export(homeworks, rows, people, bool(roster), drop_lowest, problems, scale)
    content = csv_bytes(map(as_text, row) for row in WRITERS[to](job))
    notes = list(dict.fromkeys(_notes(job)))
    if out:
        write_export(out, content)
        notes.append(f"Wrote {job.written} student{'s' * (job.written != 1)} to {out}.")
    return content, notes


def _notes(job: _Export) -> Iterator[str]:
    for homework in job.homeworks:
        yield from homework.warnings
        if homework.is_partial:
            sections = ", ".join(homework.book.snapshot.sections)
            yield f"{homework.root} covers only {sections}, not the whole."
    if (roster := job.roster) and job.is_fresh:
        yield from roster.warnings
        if unlisted := [row.student.id for row in job.rows if row.number is None]:
            yield f"Not in {roster.sheet.path}: {listed(unlisted, _MOST_NAMED)}."
        present = {row.number for row in job.rows}
        absent = [row for number, row in enumerate(roster.rows) if number not in present]
        if names := [row.get("name") or next(iter(row.values())) for row in absent]:
            yield f"On the roster, but not in the results: {listed(names, _MOST_NAMED)}."
    yield from job.notes
    for note, students in job.named.items():
        yield f"{note}: {listed(students, _MOST_NAMED)}."


# What to post, for the platforms that take one grade for a homework


def _grades(job: _Export, columns: list[_Column]) -> Iterator[tuple[TermRow, list[str]]]:
    """The students for whom there is something to post, each with a cell for every column."""
    is_gradebook = any(column.is_seen for column in columns)
    with_work = [row for row in job.rows if any(map(row.has_work, range(len(columns))))]
    if job.roster and is_gradebook and with_work and all(e.number is None for e in with_work):
        raise StaffError(f"{job.roster.sheet.path} lists none of the students who were graded.")
    doubts = [_doubt_of_absence(job, place) for place in range(len(columns))]
    for row in job.rows:
        needs_roster = job.roster and platform_number(row.student) in ("moodle", "brightspace")
        if row.number is None and (is_gradebook or needs_roster):
            job.name(row, "Left out, as the gradebook does not list them")
            continue
        theirs = [_their_cell(job, row, column) for column in columns]
        ours = _our_cells(job, row, columns, theirs, doubts)
        # A row has a cell in every column, and a blank one can erase a grade.
        cells = [cell or kept for cell, kept in zip(ours, theirs, strict=True)]
        if any(ours) and None in cells:
            job.name(row, "Left out wholly, as a blank could erase a grade. Give the gradebook")
        elif any(ours):
            job.written += 1
            yield row, [cell or "" for cell in cells]


def _their_cell(job: _Export, row: TermRow, column: _Column) -> str | None:
    """None if we cannot see it."""
    if not job.roster or row.number is None:
        return None
    cell = job.roster.cells[row.number][column.header]
    return cell if column.is_seen or _is_excusal(cell) else None


def _is_excusal(cell: str | None) -> bool:
    return (cell or "").lower() in _EXCUSED


def _our_cells(
    job: _Export, row: TermRow, columns: list[_Column], theirs: list[str | None], doubts: list[str]
) -> list[str]:
    """A cell is empty where the platform keeps what it has."""
    totals = [row.total(place) for place in range(len(columns))]
    for place, cell in enumerate(theirs):
        if not row.has_work(place) and (by_hand := number_in(cell or "")) is not None:
            totals[place] = by_hand / columns[place].rate
    dropped = _dropped(job, row, totals, theirs)
    cells = []
    for place, (total, cell) in enumerate(zip(totals, theirs, strict=True)):
        title = job.homeworks[place].title
        if why := _why_kept(row, place, cell, doubts[place], place in dropped):
            job.name(row, f"{title}: not posted for those {why}")
            cells.append("")
            continue
        assert total is not None
        cells.append("EX" if place in dropped else shown(total * columns[place].rate))
        if cell and number_in(cell) != number_in(cells[-1]):
            job.name(row, f"{title}: replaces another grade in the gradebook for", f" ({cell})")
    return cells


def _dropped(
    job: _Export, row: TermRow, totals: list[Fraction | None], theirs: list[str | None]
) -> set[int]:
    """An excusal may be an earlier export's drop, so it never earns the student another."""
    dropped = lowest(totals, job.homeworks, job.drop_lowest)
    if any(_is_excusal(theirs[place]) for place in dropped):
        job.name(row, "A homework that is already excused counts as a dropped one for")
    return dropped


def _why_kept(row: TermRow, place: int, theirs: str | None, doubt: str, is_dropped: bool) -> str:
    if _is_excusal(theirs):
        return "whom the gradebook has as excused"
    if row.total(place) is None:
        return _WAITING
    if row.has_work(place):
        return ""
    if theirs is None:
        return "with no work. For a 0, give a gradebook with this homework's column as --roster"
    if theirs:
        return "" if is_dropped else "with no work, but with a grade in the gradebook"
    return f"with no work, as {doubt}" if doubt else ""


def _doubt_of_absence(job: _Export, place: int) -> str:
    """Why a student who seems to have handed in nothing may have done so after all."""
    with_work = [row for row in job.rows if row.has_work(place)]
    kinds = {kind for row in job.roster.rows for kind in row} if job.roster else set()
    for student in (row.student for row in with_work if row.number is None):
        if not (platform_number(student) in kinds and student.id.isdigit()):
            return f"the work of {student.id}, who is not in the gradebook, may be theirs"
    # Canvas has one file for a group, under the group's name and one member's id.
    students = job.homeworks[place].book.students.values()
    labels = {s.id: s.attempts[0].label for s in students if s.attempts and "canvas" in s.ids}
    cards = [(row.cards[place], row.student) for row in with_work]
    named = [(labels[card.student], s) for card, s in cards if card and card.student in labels]
    is_shared = len(set(labels.values())) < len(labels)
    if named and not is_shared and not any(_is_named_for(*each) for each in named):
        return "the download seems to be of groups. Grade it with a roster that has `group_name`"
    return ""


def _is_named_for(label: str, student: Student) -> bool:
    if platform_number(student) != "canvas" or not student.name:
        return True
    return any(letters(word) in letters(label) for word in student.name.split() if letters(word))


def _headers(job: _Export, added: str) -> list[str | None]:
    """For each homework, its column in the roster. `added` matches what the platform adds."""
    known = job.roster.sheet.columns if job.roster else []
    headers = []
    for homework in job.homeworks:
        title = plain_header(homework.title)
        same = [each for each in known if each == homework.title] or [
            each for each in known if title and plain_header(re.sub(added, "", each)) == title
        ]
        if len(same) > 1:
            raise StaffError(f"The gradebook has {listed(same)}. Name one in full with --column.")
        headers.append(same[0] if same else None)
    return headers


def _note_if_unseen(job: _Export, platform: str, is_shown: bool) -> None:
    if not (job.is_fresh and is_shown):
        job.notes.append(
            f"Check the changes in {platform} before you save them. To have its excusals "
            "left out of the file, give today's gradebook as --roster."
        )


def _rate(job: _Export, homework: Homework, maximum: str) -> Fraction:
    """`maximum` is the platform's."""
    theirs, ours = number_in(maximum), homework.maximum
    if not (theirs and ours) or shown(theirs) == shown(ours):
        return Fraction(1)
    if job.scale:
        return theirs / ours
    raise StaffError(
        f"{homework.title} is out of {shown(ours)}, but out of {shown(theirs)} in the gradebook. "
        "Change it there and download the gradebook again, or pass --scale to convert the totals."
    )


# The writers


def _spreadsheet(job: _Export) -> Rows:
    titles = [each.title for each in job.homeworks]
    maxima = [each.maximum for each in job.homeworks]
    # Of the gradebook, only its excusals matter here.
    headers = _headers(job, f"{_CANVAS_ADDS}|{_BRIGHTSPACE_ADDS}")
    columns = [_Column(header or "", is_seen=False) for header in headers]
    yield ["student", "name", *titles, "total", "max", "percent", "dropped"]
    for row in job.rows:
        job.written += 1
        totals = [row.total(place) for place in range(len(titles))]
        theirs = [_their_cell(job, row, column) for column in columns]
        cells = [row.student.id, row.student.name]
        for title, total, card, excusal in zip(titles, totals, row.cards, theirs, strict=True):
            cells.append("EX" if excusal else points_cell(total))
            if total is None:
                job.name(row, f"{title}: left blank for those {_WAITING}")
            elif excusal:
                job.name(row, f"{title}: not counted for those whom the gradebook has as excused")
            elif card is None:
                job.name(row, f"{title}: 0 for those who have no row there")
        if None in totals:
            yield [*cells, "", "", "", ""]
            continue
        dropped = _dropped(job, row, totals, theirs)
        kept = [place for place, cell in enumerate(theirs) if not (cell or place in dropped)]
        total = sum_of(totals[place] for place in kept)
        maximum = sum_of(maxima[place] for place in kept)
        percent = shown(100 * total / maximum) if maximum else ""
        names = " | ".join(titles[place] for place in sorted(dropped))
        yield [*cells, shown(total), shown(maximum), percent, names]


def _canvas(job: _Export) -> Rows:
    """Canvas finds an assignment by the id in its header, and takes its maximum from the file."""
    headers = _headers(job, _CANVAS_ADDS)
    # A homework that Canvas's own gradebook lacks is a new one, with nothing to replace.
    _note_if_unseen(job, "Canvas", all(headers) or bool(job.roster and job.roster.is_canvas))
    columns, maxima = [], []
    for place, (homework, header) in enumerate(zip(job.homeworks, headers, strict=True)):
        theirs = job.roster.points_possible[header] if job.roster and header else ""
        # A new maximum would change what a grade that stays in Canvas is worth.
        is_fixed = job.scale or _keeps_a_grade(job, place, header)
        rate = _rate(job, homework, theirs) if is_fixed else Fraction(1)
        columns.append(_Column(header or homework.title, bool(header) and job.is_fresh, rate))
        maxima.append(shown(homework.maximum * rate))
        if job.is_fresh and not header:
            job.notes.append(
                f"{homework.title} will be a new assignment in Canvas. If it is there under "
                "another title, export again with --column, so that its excusals are kept."
            )
        if number_in(theirs) not in (None, number_in(maxima[-1])):
            job.notes.append(
                f"{homework.title}: the file changes Canvas's Points Possible from {theirs} to "
                f"{maxima[-1]}. Pass --scale to convert the totals instead."
            )
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", *(e.header for e in columns)]
    yield ["Points Possible", "", "", "", "", *maxima]
    for row, cells in _grades(job, columns):
        student = row.student
        yield [student.name or student.id, *_canvas_ids(student), "", *cells]


def _keeps_a_grade(job: _Export, place: int, header: str | None) -> bool:
    posted = {
        row.number for row in job.rows if row.has_work(place) and row.total(place) is not None
    }
    rows = enumerate(job.roster.cells) if job.roster and header else ()
    return any(number_in(cells[header or ""]) for number, cells in rows if number not in posted)


def _canvas_ids(student: Student) -> list[str]:
    """Any number under ID is taken for a Canvas id, and could be someone else's."""
    ids = student.ids
    if "canvas" in ids:
        return [ids["canvas"], ids.get("sid", ""), ids.get("login", "")]
    return ["", *_school_ids(student, "Canvas")]


def _school_ids(student: Student, platform: str) -> list[str]:
    """The student number and the login. A folder's name is taken for one of them."""
    ids = student.ids
    own = "" if platform_number(student) else student.id
    sid = ids.get("sid", own if own.isdigit() else "")
    login = ids.get("login") or ids.get("email") or own
    if not (sid or login):
        raise StaffError(
            f"No id of student {student.id} is known that {platform} imports. Give its gradebook, "
            "with names and with this homework's column, as --roster."
        )
    return [sid, login]


def _brightspace(job: _Export) -> Rows:
    if job.drop_lowest:
        raise StaffError("Brightspace's import cannot exempt. Drop the lowest in a category there.")
    headers = _headers(job, _BRIGHTSPACE_ADDS)
    # Its export has only the items that were ticked, so one that it lacks may still be there.
    _note_if_unseen(job, "Brightspace", all(headers))
    columns = []
    for homework, header in zip(job.homeworks, headers, strict=True):
        new = f"{homework.title} Points Grade <Numeric MaxPoints:{shown(homework.maximum)}>"
        maximum = re.search(r"(?i)Max ?Points: ?([\d.,]+)", header or "")
        rate = _rate(job, homework, maximum[1] if maximum else "")
        columns.append(_Column(header or new, bool(header) and job.is_fresh, rate))
    yield ["OrgDefinedId", "Username", *(e.header for e in columns), "End-of-Line Indicator"]
    for row, cells in _grades(job, columns):
        yield [*_brightspace_ids(job, row), *cells, "#"]
        if any(card and card.total > card.maximum for card in row.cards):
            job.name(row, "Turn on the item's Can Exceed, or Brightspace drops the extra credit of")


def _brightspace_ids(job: _Export, row: TermRow) -> list[str]:
    """As its own gradebook writes them, where we have that."""
    if job.roster and row.number is not None:
        cells = job.roster.cells[row.number]
        if cells["sid"] or cells["login"]:
            return [cells["sid"], cells["login"]]
    sid, login = _school_ids(row.student, "Brightspace")
    return [sid, login if not sid or "login" in row.student.ids else ""]


def _moodle(job: _Export) -> Rows:
    """A kept worksheet serves, as Moodle passes over a grade that has changed since."""
    roster = job.roster
    known = {plain_header(each): each for each in roster.sheet.columns} if roster else {}
    if not roster or not {"moodle", "grade", "last modified grade"} <= known.keys():
        raise StaffError(
            "Moodle imports grades into its own worksheet. With Moodle in English, choose "
            "Download grading worksheet in the assignment, and give that file as --roster."
        )
    if not job.is_fresh:
        job.notes.append("If Moodle's grades have changed since `grade`, give a new worksheet.")
    maximum = roster.cells[0][known.get("maximum grade", "")] if roster.cells else ""
    column = _Column(known["grade"], True, _rate(job, job.homeworks[0], maximum))
    # Without the comments' column, Moodle leaves the comments as they are.
    yield ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
    for row, [grade] in _grades(job, [column]):
        assert row.number is not None
        cells = roster.cells[row.number]
        if (most := number_in(maximum)) and Fraction(grade) > most:
            grade = shown(most)
            job.name(row, "Moodle takes no grade above the maximum, so that is posted for")
        if cells[known.get("grade can be changed", "")] == "No":
            job.name(row, "Moodle will pass over the grades that are locked there")
        changed = cells[known["last modified grade"]].strip("-")
        yield [cells["moodle"], cells["name"], grade, maximum, changed]


def _autolab(job: _Export) -> Rows:
    """Before lateness, which Autolab applies itself. A blank cell changes nothing there."""
    order = _autolab_order(job)
    if earlier := [row.student.id for row in job.rows if _counts_an_earlier_version(row)]:
        raise StaffError(
            "Autolab would put these students' scores on their last version, with its lateness, "
            f"though an earlier version earned them: {listed(earlier)}. Choose Download Final "
            "Submissions there, and grade that into the same --out, which keeps the marks."
        )
    for row in job.rows:
        card = row.cards[0]
        if not (card and row.has_work(0)):
            job.name(row, "Left out, as Autolab scores those who handed in nothing itself")
            continue
        scores = {each.id: each.points for each in card.scores if not each.mark.is_stale}
        if any(scores.get(each.id) is None for each in card.scores):
            job.name(row, f"Some scores are left blank for those {_WAITING}")
        if card.total != card.earned:
            job.name(row, "These are scores before lateness, as Autolab applies its own")
        ids = [row.student.ids.get("email", ""), row.student.id, *row.student.ids.values()]
        if not (email := next((id_ for id_ in ids if "@" in id_), "")):
            job.name(row, "Autolab needs emails; give them with --roster. None is known for")
        job.written += 1
        # The last cell is the grade type, such as excused.
        yield [email or row.student.id, *(points_cell(scores.get(id_)) for id_ in order), ""]


def _counts_an_earlier_version(row: TermRow) -> bool:
    card, attempts = row.cards[0], row.student.attempts
    is_autolabs = all(each.platform in ("Autolab", "") for each in attempts)  # Format 1 has none.
    return bool(card and attempts and is_autolabs and card.key != attempts[-1].key)


def _autolab_order(job: _Export) -> list[str]:
    """The problems, from their names or from the whole line that Autolab's import page shows."""
    names = [name.strip().removesuffix(" Score/Feedback") for name in job.problems.split(",")]
    order = names[1:-1] if (names[0], names[-1]) == ("Email", "Grade Type") else names
    questions = job.homeworks[0].book.questions
    if faulty := [id_ for id_ in questions if order.count(id_) != 1]:
        raise StaffError(
            "Autolab takes scores by position, in an order of its own. Copy the line `Email, ..., "
            "Grade Type` from its Bulk Import Grades page, and pass it as --problems. "
            f"It must name each of these once: {listed(faulty)}."
        )
    if others := [name for name in order if name not in questions]:
        job.notes.append(f"Left blank, as the results have no such question: {listed(others)}.")
    return order


WRITERS: dict[str, Callable[[_Export], Rows]] = {
    "csv": _spreadsheet,
    "canvas": _canvas,
    "moodle": _moodle,
    "brightspace": _brightspace,
    "autolab": _autolab,
}
