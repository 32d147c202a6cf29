"""The platforms' downloads: a reader for each, and the table of them at the end.

A reader is given the entries at the top of a folder or an archive. It yields an Attempt for those
that its platform named, each student's oldest first, and passes over the rest. To add a platform,
write its reader, add it to READERS, and test it in tests/intake/test_downloads.py.
"""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any

import yaml

from autograder.assignment.times import Moment
from autograder.errors import StaffError
from autograder.intake.clock import in_zone_of, read_clock
from autograder.intake.tree import File, Folder, Hazard, Node, unlinked

NO_DUE_DATE = "grading.yaml has no due date, so every submission counts as on time."


@dataclass(frozen=True)
class Attempt:
    """What one student handed in at one time: found, but not yet read."""

    # The id in grades.csv. Empty where a download's file could belong to either of two students.
    student: str
    # What staff know it by. The members of a group share it.
    label: str
    root: Node
    name: str = ""
    # The ids that the platform gives, by the roster's column: "email", "sid", "canvas" and so on.
    ids: dict[str, str] = field(default_factory=dict)
    submitted_at: datetime | None = None
    # There is no time, and the work is not known to be on time, so staff are asked.
    may_be_late: bool = False
    # The entries of the download that it was made from. A platform takes feedback by these names.
    download_names: tuple[str, ...] = ()
    platform: str = ""
    # The folder or file on disk that holds it.
    source: str = ""


class Context:
    """What a reader may need beside the download."""

    def __init__(self, roster: Sequence[Mapping[str, str]], due: datetime | None) -> None:
        """The roster has a row for each student, by the columns of course/roster.py."""
        self.roster, self.due = roster, due
        # For staff. A reader may add one many times; it is shown once.
        self.warnings: list[str] = []
        # The rows by a column, and then by their cell in it. Empty cells are left out.
        self.rows_by: dict[str, dict[str, Mapping[str, str]]] = defaultdict(dict)
        self._groups = defaultdict(list)
        for row in roster:
            for column, cell in row.items():
                self.rows_by[column][cell] = row
            self._groups[letters(row.get("group", ""))].append(row)

    def members(self, group: str) -> list[Mapping[str, str]]:
        return self._groups[letters(group)] if letters(group) else []

    def timed(self, attempt: Attempt, clock: datetime | None) -> Attempt:
        """`attempt`, handed in at a time that has no zone."""
        if not self.due:
            self.warnings.append(NO_DUE_DATE)
            return attempt
        if moment := in_zone_of(self.due, clock) if clock else None:
            zone = self.due.tzname()
            self.warnings.append(f"The platform's times were read in the deadline's zone, {zone}.")
        return replace(attempt, submitted_at=moment, may_be_late=moment is None)


def letters(name: str) -> str:
    """A name without what a platform may drop to make a file's name of it."""
    return "".join(filter(str.isalnum, name.casefold()))


def _renamed(entry: Node, name: str) -> Node:
    return unlinked(replace(entry, name=name))


def _uploads(
    pattern: re.Pattern[str], entries: list[Node]
) -> Iterator[tuple[re.Match[str], list[Node], tuple[str, ...]]]:
    """For each `label` that `pattern` finds: a match, the files, and the entries' names.

    An entry is a folder of files, or one file whose own name is the pattern's `file`.
    """
    uploads: dict[str, dict[re.Match[str], Node]] = defaultdict(dict)
    for entry in entries:
        if match := pattern.fullmatch(entry.name):
            uploads[match["label"]][match] = entry
    for upload in uploads.values():
        files = []
        for match, entry in upload.items():
            if isinstance(entry, Folder) and not match["file"]:
                files += entry.listing()
            else:
                files.append(_renamed(entry, match["file"] or entry.name))
        yield next(iter(upload)), files, _names(upload)


def _for_each(members: list[Mapping[str, str]], attempt: Attempt, *columns: str) -> list[Attempt]:
    """A group's attempt for each member, known by the first of `columns` that the roster has."""
    attempts = []
    for row in members:
        if ids := {column: row[column] for column in columns if column in row}:
            student = next(iter(ids.values()))
            attempts.append(replace(attempt, student=student, name=row.get("name", ""), ids=ids))
    return attempts


def _names(matches: Iterable[re.Match[str]]) -> tuple[str, ...]:
    return tuple(match.string for match in matches)


# Autolab: s001@example.edu_2_handin.zip

_EMAIL = r"(?P<email>[^@\s]+@[A-Za-z0-9.-]+)"
_AUTOLAB = re.compile(rf"{_EMAIL}_(?P<version>\d+)_(?P<head>)(?P<tail>.+)")
# Autolab puts the email before the last two pieces of `<version>_<handin>`.
_AUTOLAB_SPLIT = re.compile(rf"(?P<version>\d+)_(?P<head>(?:[^_@]+_)*?){_EMAIL}_(?P<tail>.+_.+)")


def read_autolab(entries: list[Node], context: Context) -> Iterator[Attempt]:
    versions: dict[tuple[str, int], dict[re.Match[str], Node]] = defaultdict(dict)
    for entry in entries:
        if match := _AUTOLAB.fullmatch(entry.name) or _AUTOLAB_SPLIT.fullmatch(entry.name):
            files = versions[match["email"].lower(), int(match["version"])]
            files[match] = _renamed(entry, match["head"] + match["tail"])
    for (email, version), files in sorted(versions.items()):
        root = Folder(f"{email}_{version}", list(files.values()))
        yield Attempt(email, root.name, root, ids={"email": email}, download_names=_names(files))
    if versions and context.due:
        context.warnings.append(
            "Autolab's download has no times. The totals are before lateness, which Autolab "
            "applies to the scores of `export --to autolab`."
        )


# Brightspace: 1001-77 - Student 001 - Mar 1, 2027 135 PM - cv.py, or a folder without the last part

_BRIGHTSPACE = re.compile(
    r"(?P<label>(?P<id>\d+)-\d+ ?- (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).){0,30}?20\d\d(?:(?! - ).){0,30}?\d\d(?:\s?[AaPp]\.? ?[Mm]\.?)?"
    r"(?: [A-Z]{2,5})?))(?: ?\(\d+\))?(?: ?- (?P<file>.+)|\.zip)?"
)


def read_brightspace(entries: list[Node], context: Context) -> Iterator[Attempt]:
    uploads = sorted(
        _uploads(_BRIGHTSPACE, entries), key=lambda u: read_clock(u[0]["time"]) or datetime.max
    )
    # Staff see all of a student's uploads together, so a later one need not repeat every file.
    so_far: dict[str, dict[str, Node]] = defaultdict(dict)
    for match, files, _ in uploads:
        if not read_clock(match["time"]):  # It may have come before any of the others.
            _with_earlier(files, so_far[match["id"]])
    for match, files, names in uploads:
        id_, label, name = match["id"], match["label"], match["name"]
        root = Folder(label, _with_earlier(files, so_far[id_]))
        attempt = Attempt(id_, label, root, name, {"brightspace": id_}, download_names=names)
        attempt = context.timed(attempt, read_clock(match["time"]))
        # A group's work has the group's name, and at some schools the name of who sent it.
        members = context.members(name) or context.members(name.partition(" - ")[0])
        yield from _for_each(members, attempt, "login", "sid", "email") or [attempt]


def _with_earlier(files: list[Node], so_far: dict[str, Node]) -> list[Node]:
    """`files`, and those of earlier uploads that they do not replace. Updates `so_far`."""
    latest = {re.sub(r" ?\(\d+\)", "", file.name.lower()): file for file in files}
    earlier = [file for name, file in so_far.items() if name not in latest]
    so_far.update(latest)
    if earlier and any(not isinstance(file, File) or file.is_archive for file in files):
        # The new archive may hold any file again, and the old one must not stand above it.
        return [*files, Folder("earlier uploads", earlier)]
    return files + earlier


# Canvas: student001_LATE_1001_900015_cv.py

# What follows the name. Older versions write `late` in lower case.
_CANVAS = re.compile(
    r"(?P<late>LATE_|(?<=._)late_)?(?P<id>(?<=_)[1-9]\d*|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<file_id>[1-9]\d*)_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
# A group's name may have numbers in it, but not an id followed by a file's id.
_CANVAS_NAME = re.compile(r"(?!.*_\d+_\d{5})[^\s.@]*")
# 2027_11_15_s001.py, 15_11_2027_s001.py and s001_20271115_2359_cv.py are dates, and not ids,
# unless Canvas's own roster has the id.
_DATED = re.compile(
    r"(?:(?:20)?\d\d_\d\d?_\d\d?|\d\d?_\d\d?_(?:20)?\d\d|.*_20\d\d[01]\d[0-3]\d_\d{4}(?:\d\d)?)_.*"
    r"|(?:(?!_\d+_\d+_).)*_20\d\d_\d\d_\d\dT\d\d_.*"  # Otter's hw1_2027_11_15T23_59_00_123456.zip
)

_CANVAS_COLUMNS = ("canvas", "id", "student", "sid")


def read_canvas(entries: list[Node], context: Context) -> Iterator[Attempt]:
    on_roster = next(filter(None, map(context.rows_by.get, _CANVAS_COLUMNS)), {}).keys()
    splits = {entry.name: _canvas_splits(entry.name) for entry in entries}
    for name in filter(_DATED.fullmatch, splits):
        splits[name] = [each for each in splits[name] if each["id"] in context.rows_by["canvas"]]
    sure = {(_canvas_name(each[0]), each[0]["id"]) for each in splits.values() if len(each) == 1}
    uploads: dict[tuple[str, bool], dict[re.Match[str], Node]] = defaultdict(dict)
    unsplit = []
    for entry in entries:
        possible = splits[entry.name]
        # The roster decides, or else another file of the same student.
        possible = [each for each in possible if each["id"] in on_roster] or possible
        possible = [e for e in possible if (_canvas_name(e), e["id"]) in sure] or possible
        if len(possible) > 1:
            unsplit.append(entry)
        elif possible:
            match = possible[0]
            file = _renamed(entry, match["file"] or match["entry"])
            uploads[match["id"], bool(match["late"])][match] = file
    shared = {id_ for (id_, _), files in uploads.items() if len(set(map(_canvas_name, files))) > 1}
    if 2 * len(shared - on_roster) >= len(uploads) > 0:
        return  # Ids that several names share are something else, as in s001_2027_11_cv.py.
    for (id_, is_late), files in sorted(uploads.items()):
        first = next(iter(files))
        root = Folder(first.string[: first.end("id")], list(files.values()))
        yield Attempt(
            "" if id_ in shared - on_roster else id_,
            root.name,
            root,
            _canvas_name(first),
            {"canvas": id_},
            may_be_late=is_late,
            download_names=_names(files),
        )
    for entry in unsplit:
        yield Attempt("", entry.name, entry, download_names=(entry.name,))


def _canvas_splits(file_name: str) -> list[re.Match[str]]:
    """group_3_17_521_cv.py is from user 17, or from user 3 with a file named 521_cv.py."""
    splits: dict[int, re.Match[str]] = {}
    for start in [0, *(each.end() for each in re.finditer("_", file_name))]:
        match = _CANVAS.fullmatch(file_name, start)
        if match and _CANVAS_NAME.fullmatch(file_name[: max(start - 1, 0)]):
            if match["late"] or match["id"].startswith("anon_"):
                return [match]
            splits.setdefault(match.end("id"), match)
    return list(splits.values())


def _canvas_name(match: re.Match[str]) -> str:
    return match.string[: match.start()].removesuffix("_")


# Moodle: Student 001_1001_assignsubmission_file/cv.py, or with `_` in place of the `/`

# Students in no group hand in as "Default group", which has no id.
_MOODLE = re.compile(
    r"(?P<label>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?"
)


def read_moodle(entries: list[Node], context: Context) -> Iterator[Attempt]:
    uploads = list(_uploads(_MOODLE, entries))
    worksheet = context.rows_by["moodle"]
    for match, files, names in uploads:
        label, name = match["label"], match["name"]
        id_, root = match["id"] or label, Folder(label, files)
        attempt = Attempt(id_, label, root, name, {"moodle": id_}, download_names=names)
        # A group's number is not a participant's, so the name is looked up first.
        row = worksheet.get(id_, {})
        if "group" in row and letters(row.get("name", "")) not in letters(f"{name} {id_}"):
            attempt = replace(attempt, student=label, ids={"moodle": label})
        for each in _for_each(context.members(name), attempt, "moodle") or [attempt]:
            yield _moodle_timed(each, worksheet.get(each.student, {}), context)
    if uploads and context.due and not worksheet:
        context.warnings.append(
            "Moodle's download has no times, so staff are asked whether each student was late. "
            "To fill them in, give the assignment's grading worksheet as --roster."
        )


def _moodle_timed(attempt: Attempt, row: Mapping[str, str], context: Context) -> Attempt:
    attempt = context.timed(attempt, read_clock(row.get("submitted", "")))
    due, own_clock = context.due, read_clock(row.get("due", ""))
    if not (due and attempt.submitted_at and attempt.submitted_at > due):
        return attempt
    has_own_deadline = own_clock and own_clock > due.replace(tzinfo=None)
    if has_own_deadline or "extension" in row.get("status", "").lower():
        return replace(attempt, submitted_at=None, may_be_late=True)
    return attempt


# Gradescope: submission_1/ or 1.pdf, and a file that says whose each is

_METADATA = "submission_metadata.yml"
_RESULTS_KEY = re.compile(r"""([ -]+)["']?:results["']?:""")
_ANY_KEY = re.compile(r"""( *)(?:- )?["']?[:\w]""")


def read_gradescope(entries: list[Node], context: Context) -> list[Attempt]:
    by_name = {entry.name: entry for entry in entries}
    if not isinstance(metadata := by_name.get(_METADATA), File):
        return []
    attempts = []
    for label, record in _gradescope_records(metadata, set(by_name)):
        lacking = Hazard(label, f"The download lists {label}, but lacks its files.")
        root = unlinked(by_name.get(label) or by_name.get(f"{label}.zip") or lacking)
        try:
            time = _yaml_time(record.get(":created_at"))
            for person in record.get(":submitters") or [{}]:
                email = person.get(":email", "").strip().lower()
                given = {"email": email, "sid": person.get(":sid", "").strip()}
                ids = {kind: id_ for kind, id_ in given.items() if id_ not in ("", "null", "~")}
                student, name = next(iter(ids.values()), label), person.get(":name", "")
                is_open = bool(context.due and not time)
                attempts.append(
                    Attempt(student, label, root, name, ids, time, is_open, (root.name,))
                )
        except (ValueError, AttributeError, TypeError) as error:
            raise StaffError(f"{metadata.name}, {label}: {error}") from None
    return sorted(attempts, key=lambda a: a.submitted_at.timestamp() if a.submitted_at else 0)


def _yaml_time(value: Any) -> Moment | None:
    """YAML defines a time with no zone to be in UTC. Rails may write a time as a mapping."""
    text = value.get("utc", str(value)) if isinstance(value, dict) else value
    if not text:
        return None
    has_no_zone = re.search(r"[T ]\d\d?:\d\d:\d\d(\.\d+)?$", text)
    return Moment.parse(f"{text} Z" if has_no_zone else text)


def _gradescope_records(metadata: File, present: set[str]) -> Iterator[tuple[str, Any]]:
    try:
        with io.TextIOWrapper(metadata.open(), "utf-8-sig", errors="replace") as lines:
            text = "".join(_without_results(lines))
        if not (records := _load(text)):
            raise ValueError("it lists no submission")
        for label, record in records.items():
            yield label, record
            for earlier in record.get(":history") or ():
                name = f"submission_{earlier.get(':id')}"
                if name in present and name not in records:
                    yield name, {":submitters": record.get(":submitters"), **earlier}
    except Exception as error:  # From the archive, the decoder, YAML, or a shape we do not know.
        raise StaffError(f"Cannot read Gradescope's {metadata.name}: {error}") from None


def _load(text: str) -> Any:
    # A base loader keeps every value as text, and so the zeros of an id.
    load = partial(yaml.load, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    try:
        return load(text) or {}
    except yaml.composer.ComposerError:  # Records that were written one by one repeat anchors.
        parts = re.split(r"(?m)^(?=[\w.]+:\s*$)", text)
        return {label: record for part in parts for label, record in (load(part) or {}).items()}


def _without_results(lines: Iterable[str]) -> Iterator[str]:
    """Earlier results are nearly all of the file. Stray document markers stop a YAML loader."""
    skip_below = None
    for line in lines:
        if skip_below is not None:
            key = _ANY_KEY.match(line)
            if not key or len(key[1]) > skip_below:
                continue
            skip_below = None
        if results := _RESULTS_KEY.match(line):
            skip_below = len(results[1])
            yield f"{results[0]}\n"
        elif line.rstrip() not in ("...", "---"):
            yield line


# Each is given what those above it have left, so the least distinctive names come last.
READERS: dict[str, Callable[[list[Node], Context], Iterable[Attempt]]] = {
    "Gradescope": read_gradescope,
    "Moodle": read_moodle,
    "Brightspace": read_brightspace,
    "Autolab": read_autolab,
    "Canvas": read_canvas,
}
# Files that a platform adds to its download, and that are nobody's work.
INDEX_FILES = {_METADATA, "index.html"}
