"""Turns the attempts that a run has found into the store's students."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import PurePath

from msgspec.structs import replace

from autograder.assignment.settings import ANSWERS_FILE, Question
from autograder.course.marks import lateness_versions
from autograder.course.migration import unchanged_files
from autograder.course.records import HOURS_LATE, StoredAttempt, Student, digest_of, hash_of
from autograder.course.scores import Gradebook
from autograder.course.store import Store
from autograder.intake.downloads import Attempt
from autograder.intake.expected import Expected
from autograder.model import Submission


def with_known_ids(
    attempts: Sequence[Attempt], earlier: Mapping[str, Student]
) -> tuple[list[Attempt], dict[str, str]]:
    """A student whose email has changed keeps the id that their marks are under.

    Also gives those ids, by the new email. A student number can be mistyped, so the name or a
    submission must be the same as well, and no one download may have both emails.
    """
    # By time, so that the oldest email is the id, and the newest is the one that is kept.
    in_order = sorted(attempts, key=lambda a: a.submitted_at.timestamp() if a.submitted_at else 0)
    known = [
        ("", student.id, student.ids, {student.name, *(each.label for each in student.attempts)})
        for student in earlier.values()
    ]
    found = [(_download_of(a), a.student, a.ids, {a.name, a.label}) for a in in_order]
    first_with: dict[tuple[str, str], str] = {}
    downloads: dict[str, set[str]] = defaultdict(set)
    for download, student, ids, signs in known + found:
        downloads[student].add(download)
        if "email" in ids and "sid" in ids:
            for sign in signs - {""}:
                first_with.setdefault((ids["sid"].lstrip("0"), sign), student)
    renamed = {
        student: first
        for _, student, ids, signs in found
        for sign in sorted(signs)
        if (first := first_with.get((ids.get("sid", "?").lstrip("0"), sign)))
        and downloads[first].isdisjoint(downloads[student])
    }
    if not renamed:
        return list(attempts), {}
    same = [dataclasses.replace(a, student=renamed.get(a.student, a.student)) for a in in_order]
    return same, renamed


def class_of(
    attempts: Sequence[Attempt], places: Collection[PurePath], earlier: Mapping[str, Student]
) -> dict[str, Student]:
    """This run's students, still without attempts, and those of earlier runs' other paths.

    A student leaves only when the path that they came from is graded again without them.
    """
    students = {}
    for id_, student in earlier.items():
        source = PurePath(student.source)
        if not any(each in places for each in (source, *source.parents)):
            students[id_] = student
    for each in attempts:
        known = students.get(each.student, Student(each.student))
        name, ids = each.name or known.name, known.ids | each.ids
        students[known.id] = Student(known.id, name, ids, each.source)
    return students


def stored_attempt(attempt: Attempt, submission: Submission, expected: Expected) -> StoredAttempt:
    hashes = {path: hash_of(content) for path, content in sorted(submission.files.items())}
    doubts = sorted(submission.doubts.items()), sorted(submission.doubts_if_blank.items())
    key = digest_of(hashes, doubts, submission.left_out)
    is_all_here = hashes and not submission.left_out
    return StoredAttempt(
        attempt.label,
        key,
        {each.name: (expected.version(submission, each.name)[:32],) for each in expected.files},
        submission.notes,
        attempt.submitted_at.timestamp() if attempt.submitted_at else None,
        attempt.may_be_late,
        group=f"{attempt.label} {key}" if attempt.ids else "",
        platform=attempt.platform,
        download_names=attempt.download_names,
        content=digest_of(hashes) if is_all_here else key,
        has_documents=ANSWERS_FILE in submission.doubts_if_blank,
    )


def without_outdated_time(attempt: StoredAttempt, earlier: Student) -> StoredAttempt:
    """Moodle's times come from the worksheet, so new files with the old time have none."""
    time = attempt.submitted_at
    is_outdated = any(
        old.outdated_time == time or (old.submitted_at == time and old.content != attempt.content)
        for old in earlier.attempts
    )
    if attempt.platform == "Moodle" and time and is_outdated:
        return replace(attempt, submitted_at=None, may_be_late=True, outdated_time=time)
    return attempt


def with_former_versions(
    new: StoredAttempt,
    submission: Submission,
    earlier: Student,
    questions: Mapping[str, Question],
    store: Store,
) -> StoredAttempt:
    """Work that has not changed keeps every version that it has had."""
    versions, former = dict(new.versions), dict(new.former)
    for old in earlier.attempts:
        if not old.content:
            same = unchanged_files(old, submission, store)
        elif old.content == new.content:
            same = set(old.versions)
        else:
            same = {
                name for name, own in new.versions.items() if own[0] in old.versions.get(name, ())
            }
        for name in same & versions.keys():
            versions[name] = tuple(dict.fromkeys(versions[name] + old.versions[name]))
        kept = {
            id_: each
            for id_, each in old.former.items()
            if id_ in questions and questions[id_].file in same
        }
        is_same_time = (old.submitted_at, old.may_be_late) == (new.submitted_at, new.may_be_late)
        is_same_work = old.content == new.content if old.content else same == old.versions.keys()
        if (
            is_same_time
            and is_same_work
            and (own := lateness_versions(old) - lateness_versions(new))
        ):
            kept[HOURS_LATE] = tuple(sorted(own))
        former |= kept
    return replace(new, versions=versions, former=former)


def with_marked_versions(book: Gradebook) -> dict[str, Student]:
    """The students, each attempt noting the versions by which marks now hold on it.

    A new engine may split an answers file differently, and that must flag no mark.
    """
    students, rubric = dict(book.students), book.store.rubric()
    for id_, entries in book.store.all_entries().items():
        if (student := students.get(id_)) and student.attempts:
            attempts = []
            for graded in book.graded(student, entries, rubric):
                former = dict(graded.attempt.former)
                for question in graded.marks.keys() - {HOURS_LATE}:
                    former[question] = tuple(sorted(book.versions(graded, question)))
                attempts.append(replace(graded.attempt, former=former))
            students[id_] = replace(student, attempts=tuple(attempts))
    return students


def _download_of(attempt: Attempt) -> str:
    source = PurePath(attempt.source)
    return str(source.parent if source.name in (attempt.label, attempt.student) else source)
