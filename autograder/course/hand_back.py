"""The zip of every student's feedback.html, named as their platform takes returned files."""

import io
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from autograder.assignment.folder import Assignment
from autograder.course.folder import ResultsFolder
from autograder.course.grades import Homework, open_grades
from autograder.course.outputs import folder_names, write_export
from autograder.course.records import StoredAttempt, Student
from autograder.intake.listing import listed
from autograder.model import Scorecard
from autograder.reports.pages import FeedbackPages

Render = Callable[[Scorecard], str]
# The name in the zip, the page, and the students whom it reaches.
Files = Iterator[tuple[str, str, list[Scorecard]]]

_MOST_NAMED = 50
_GROUP = re.compile(r"\b(group|team|grupo|gruppe|[eé]quip)", re.IGNORECASE)
_RENAME_HINT = "<!-- Your feedback is a web page. To read it, rename this file feedback.html. -->\n"
_NEXT_STEPS = {
    "Canvas": (
        'In Canvas, choose "Re-Upload Submissions". It gives each page the name of a file that its '
        "student handed in, so tell the class to rename it feedback.html."
    ),
    "Moodle": (
        'In Moodle, choose "Upload multiple feedback files in a zip". For group work, grade with '
        "the grading worksheet as --roster first."
    ),
}


def export_feedback(root: Path, out: Path, on_wait: Callable[[], None] = lambda: None) -> list[str]:
    """Gives notes for staff. The pages are made afresh, so they have the marks as they are now."""
    ResultsFolder(root).refuse_as_out(out)
    named: dict[str, list[str]] = defaultdict(list)
    reached: set[str] = set()
    content = io.BytesIO()
    with open_grades(root, on_wait) as homework, zipfile.ZipFile(content, "w") as archive:
        snapshot, store = homework.book.snapshot, homework.book.store
        assignment = Assignment(snapshot.home, snapshot.settings, snapshot.sections)
        pages = FeedbackPages(assignment, store)
        platform = _platform_of(homework)
        for name, page, cards in _NAMERS.get(platform, _by_student)(homework, pages.of, named):
            archive.writestr(name, page.encode(errors="replace"), zipfile.ZIP_DEFLATED, 1)
            reached.update(card.student for card in cards)
    for student, card in homework.cards.items():
        if student in reached and card.status in ("review", "error"):
            named["Not final, as their status is review or error"].append(student)
        elif student not in reached and not homework.book.students[student].attempts:
            named["Left out, as they handed in nothing"].append(student)
        elif student not in reached:
            named[f"Left out, so send their pages from {root / 'students'}"].append(student)
    write_export(out, content.getbuffer())
    return [
        *homework.warnings,
        *(f"{note}: {listed(students, _MOST_NAMED)}." for note, students in named.items()),
        f"Wrote the feedback of {len(reached)} student{'s' * (len(reached) != 1)} to {out}.",
        _NEXT_STEPS.get(platform, "It has a folder for each. Send each student only their own."),
    ]


def _platform_of(homework: Homework) -> str:
    """Where most of the work came from. The rest may have been sent to staff by hand."""
    counts = Counter(s.attempts[-1].platform for s in homework.book.students.values() if s.attempts)
    return max(counts, key=lambda each: (counts[each], each in _NAMERS), default="")


def _last_from(platform: str, student: Student) -> StoredAttempt | None:
    return next((each for each in reversed(student.attempts) if each.platform == platform), None)


def _by_student(homework: Homework, render: Render, _: dict[str, list[str]]) -> Files:
    cards = list(homework.cards.values())
    for folder, card in zip(folder_names(cards), cards, strict=True):
        yield f"{folder}/feedback.html", render(card), [card]


def _moodle(homework: Homework, render: Render, named: dict[str, list[str]]) -> Files:
    """Moodle splits a name at underscores, and takes the second part for the participant."""
    for id_, student in homework.book.students.items():
        if _last_from("Moodle", student) and (number := student.ids.get("moodle", "")).isdecimal():
            # Only the worksheet tells a group's number from a participant's.
            if "email" not in student.ids and _GROUP.search(student.name):
                note = "Grade with Moodle's worksheet as --roster, to reach the members of"
                named[note].append(id_)
                continue
            name = " ".join(re.findall(r"[^\W_]+", student.name))[:60] or "Participant"
            card = homework.cards[id_]
            yield f"{name}_{number}_assignsubmission_file_feedback.html", render(card), [card]


def _canvas(homework: Homework, render: Render, named: dict[str, list[str]]) -> Files:
    """Canvas gives a group's file to every member, so it must hold nothing that is one's own."""
    groups: dict[str, list[Scorecard]] = defaultdict(list)
    for id_, student in homework.book.students.items():
        if (attempt := _last_from("Canvas", student)) and (name := _canvas_name(attempt)):
            groups[name].append(homework.cards[id_])
        elif attempt:
            named["Canvas returns a file only to those who uploaded one, and not to"].append(id_)
    for name, cards in groups.items():
        alike = [_nameless(card) for card in cards] if cards[1:] else cards
        page, *others = set(map(render, alike))
        if others:
            note = "Canvas would show a whole group the page of one member, and these differ"
            named[note] += [card.student for card in cards]
        else:
            yield name, _RENAME_HINT + page, cards


def _canvas_name(attempt: StoredAttempt) -> str:
    """Canvas takes the first two numbers for the user and their file, so no other is kept."""
    label = re.fullmatch(r"(.*?)(anon_[A-Za-z0-9]+|\d+)", attempt.label)
    uploads = (re.match(rf"{re.escape(attempt.label)}_(\d+)_", e) for e in attempt.download_names)
    if not (label and (upload := next(filter(None, uploads), None))):
        return ""
    name = "".join(filter(str.isalnum, label[1].removesuffix("LATE_")))
    prefix = "" if label[2].startswith("anon_") else f"{'' if name[:1].isalpha() else 'x'}{name}_"
    return f"{prefix}{label[2]}_{upload[1]}_feedback.html"


def _nameless(card: Scorecard) -> Scorecard:
    return replace(card.in_public or card, student="", name="")


_NAMERS = {"Canvas": _canvas, "Moodle": _moodle}
