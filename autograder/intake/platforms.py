"""The downloads of Gradescope, Canvas and Autolab. Each lists a student's attempts oldest first."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import yaml

from autograder.errors import StaffError
from autograder.intake.handin import Handin
from autograder.intake.tree import File, Folder, Hazard, Node, unlinked
from autograder.moments import Moment

GRADESCOPE_METADATA = "submission_metadata.yml"

_CANVAS = re.compile(
    r"(?:(?P<name>\w*?)_)??(?P<late>LATE_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:\d+_(?P<file>.+)|(?P<entry>(?:text|link)\.html))"
)
_EMAIL = r"(?P<email>[^@\s]+@[A-Za-z0-9.-]+)"
# Autolab puts the email before the last two pieces of `<version>_<handin>`.
_AUTOLAB = re.compile(rf"{_EMAIL}_(?P<version>\d+)_(?P<head>)(?P<tail>.+)")
_AUTOLAB_SPLIT = re.compile(rf"(?P<version>\d+)_(?P<head>(?:[^_@]+_)*?){_EMAIL}_(?P<tail>.+_.+)")
_RESULTS_KEY = re.compile(r"""([ -]+)["']?:results["']?:""")
_ANY_KEY = re.compile(r"""( *)(?:- )?["']?[:\w]""")


def from_gradescope(entries: list[Node], metadata: File) -> tuple[list[Handin], list[Node]]:
    """The handins, and the entries that the metadata does not mention."""
    unclaimed = {entry.name: entry for entry in entries if entry is not metadata}
    handins = []
    for label, record in _gradescope_records(metadata, set(unclaimed)):
        root = unclaimed.pop(label, None) or unclaimed.pop(f"{label}.zip", None)
        root = root or Hazard(label, f"The download lists {label}, but lacks its files.")
        try:
            submitted_at = _yaml_time(record.get(":created_at"))
            for person in record.get(":submitters") or [{}]:
                email = person.get(":email", "").strip().lower()
                given = {"email": email, "sid": person.get(":sid", "").strip()}
                ids = {kind: id_ for kind, id_ in given.items() if id_ not in ("", "null", "~")}
                student = next(iter(ids.values()), label)
                name = person.get(":name", "")
                handins.append(Handin(student, label, root, name, ids, submitted_at))
        except (ValueError, AttributeError, TypeError) as error:
            raise StaffError(f"{metadata.name}, {label}: {error}") from None
    handins.sort(key=lambda handin: handin.submitted_at.timestamp() if handin.submitted_at else 0)
    return handins, list(unclaimed.values())


def from_canvas(entries: list[Node]) -> tuple[list[Handin], list[Node]]:
    handins: dict[tuple[str, bool], Handin] = {}
    folders: dict[tuple[str, bool], Folder] = {}
    rest = []
    for entry in entries:
        match = _CANVAS.fullmatch(entry.name)
        if not match or (match["name"] is None and match["id"].isdigit()):
            rest.append(entry)
            continue
        key = id_, is_late = match["id"], bool(match["late"])
        if key not in handins:
            label = entry.name[: match.end("id")]
            folders[key] = root = Folder(label)
            name = match["name"] or ""
            handins[key] = Handin(id_, label, root, name, {"canvas": id_}, is_marked_late=is_late)
        if handins[key].name != (match["name"] or ""):
            return [], entries  # One id under two names: a date, as in s001_2027_03_cv.py.
        folders[key].entries.append(_renamed(entry, match["file"] or match["entry"]))
    return [handins[key] for key in sorted(handins)], rest


def from_autolab(entries: list[Node]) -> tuple[list[Handin], list[Node]]:
    folders: dict[tuple[str, int], Folder] = {}
    rest = []
    for entry in entries:
        if match := _AUTOLAB.fullmatch(entry.name) or _AUTOLAB_SPLIT.fullmatch(entry.name):
            key = match["email"].lower(), int(match["version"])
            folder = folders.setdefault(key, Folder(f"{key[0]}_{key[1]}"))
            folder.entries.append(_renamed(entry, match["head"] + match["tail"]))
        else:
            rest.append(entry)
    return [
        Handin(email, folders[email, version].name, folders[email, version], ids={"email": email})
        for email, version in sorted(folders)
    ], rest


def _renamed(entry: Node, name: str) -> Node:
    return unlinked(replace(entry, name=name))


def _yaml_time(text: str | None) -> Moment | None:
    """YAML defines a time with no zone to be in UTC."""
    if not text:
        return None
    has_no_zone = re.search(r"[T ]\d\d?:\d\d:\d\d(\.\d+)?$", text)
    return Moment.parse(f"{text} Z" if has_no_zone else text)


def _gradescope_records(metadata: File, present: set[str]) -> Iterator[tuple[str, Any]]:
    try:
        with io.TextIOWrapper(metadata.open(), encoding="utf-8-sig") as lines:
            text = "".join(_without_results(lines))
        # A base loader keeps every value as text, and so the zeros of an id.
        records = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        for label, record in records.items():
            yield label, record
            for earlier in record.get(":history") or ():
                name = f"submission_{earlier.get(':id')}"
                if name in present and name not in records:
                    yield name, {":submitters": record.get(":submitters"), **earlier}
    except Exception as error:  # From the archive, the decoder, YAML, or a shape we do not know.
        raise StaffError(f"Cannot read Gradescope's {metadata.name}: {error}") from None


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
